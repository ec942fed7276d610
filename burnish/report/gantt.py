"""A plan's schedule as a picture, with an arrow for each dependency between two robots."""

from textwrap import fill

from matplotlib.figure import Figure

from burnish.envs.household.plan import Plan
from burnish.report.plan import verdict


def gantt(plan: Plan) -> Figure:
    size = max(7, 1.2 + 1.25 * plan.steps), 1.5 + 1.1 * plan.robots
    figure = Figure(size, layout="constrained")
    axes, structure = figure.subplots(), plan.task.structure
    slots = {slot.subtask: slot for slot in plan.schedule}
    for slot in plan.schedule:
        colour = "#cfe0f5" if slot.subtask else "#eef1f4"
        text = (
            f"{slot.subtask}. {structure.subtasks[slot.subtask - 1].name}"
            if slot.subtask
            else slot.action
        )
        axes.barh(slot.robot, 0.94, 0.66, slot.step - 0.47, color=colour, edgecolor="#9aa3ad")
        placed = {"ha": "center", "va": "center", "fontsize": 8.5, "parse_math": False}
        axes.text(slot.step, slot.robot, fill(text, 16), placed)
    for link in structure.dependencies:
        if (first := slots[link.first]).robot != (then := slots[link.then]).robot:
            edge = 0.33 if then.robot > first.robot else -0.33
            ends = (then.step, then.robot - edge), (first.step, first.robot + edge)
            axes.annotate("", *ends, arrowprops={"arrowstyle": "->", "color": "#c2681a"})
    robots = range(1, plan.robots + 1)
    axes.set(xticks=range(1, plan.steps + 1), xlabel="step", ylim=(plan.robots + 0.5, 0.5))
    axes.set_yticks(robots, [f"robot {robot}" for robot in robots])
    axes.set_title(f"{plan.task.name}\n{verdict(plan)}", loc="left", fontsize=10, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
