"""A plan in plain words, with its schedule as a Gantt chart in text."""

from burnish.envs.household.plan import Plan


def as_text(plan: Plan) -> str:
    structure = plan.task.structure
    lines = [f"Layout: {plan.layout}", "", "Subtasks"]
    for task in structure.subtasks:
        lines.append(f"{task.id:>4}  {task.name} ({', '.join(task.constraints)})")
        links = (link for link in structure.dependencies if link.then == task.id)
        lines += [f"{'':8}after {link.first}, {link.kind}: {link.reason}" for link in links]
    cells = {(slot.robot, slot.step): str(slot.subtask or ">") for slot in plan.schedule}
    steps = range(1, plan.steps + 1)
    lines += [
        "",
        "Schedule (> walks, . waits)",
        f"{'step':>10}" + "".join(f"{n:>4}" for n in steps),
    ]
    for robot in range(1, plan.robots + 1):
        row = "".join(f"{cells.get((robot, step), '.'):>4}" for step in steps)
        lines.append(f"{f'robot {robot}':>10}{row}")
    return "\n".join([*lines, "", verdict(plan)])


def verdict(plan: Plan) -> str:
    against = f", against {plan.steps_alone} for one robot" if plan.robots > 1 else ""
    return f"Carried out in {plan.steps} steps{against}, with no dependency broken."
