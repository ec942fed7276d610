"""The household, and plans made from what a robot did in it."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import burnish
from burnish.envs.household.env import Household
from burnish.envs.household.house import BUILT_IN, load_house
from burnish.envs.household.plan import carry_out, make_plan
from burnish.envs.household.scene import Scene
from tests.scripted import asked
from tests.tiny import in_corridor

HOUSE = load_house(BUILT_IN)
APART = Scene(
    HOUSE,
    ("heat the salmon", "pour the water"),
    "living room",
    {"microwave.place": "kitchen", "microwave.door": "closed", "microwave.load": "empty"}
    | {"salmon.place": "bedroom", "water.place": "bathroom", "water.cap": "sealed"}
    | {"cup.place": "living room", "cup.load": "empty"},
)


def offered(body):
    return body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]


def stumble(scene, seed):
    """A robot that acts at random gets there in the end."""
    env, done, random = Household.of(scene, 1), [], Random(seed)
    while env.left:
        done.append(env.valid[action := random.choice(list(env.valid))])
        env.step(action)
    return done


def test_a_robot_knows_only_the_rooms_that_were_entered():
    moved = replace(APART, facts=APART.facts | {"salmon.place": "bathroom"})
    one, other = Household.of(APART, 1), Household.of(moved, 1)
    assert (one.observation, [*one.valid]) == (other.observation, [*other.valid])
    assert "The salmon is here." in one.step("walk to the bedroom")[0]
    assert "The salmon is not found yet." in other.step("walk to the bedroom")[0]
    for action in ("take the salmon", "walk to the kitchen"):
        one.step(action)
    assert "put the salmon in the microwave" not in one.valid
    actions = ("open the", "put the salmon in the", "close the", "switch on the")
    assert [one.step(f"{action} microwave")[1] for action in actions] == [0, 0, 0, 0.5]


def test_two_robots_halve_a_job_and_every_kind_of_dependency_is_found():
    plan = make_plan(APART, stumble(APART, 1), 2)
    names = {task.id: task.name for task in plan.task.structure.subtasks}
    links = {(names[d.first], names[d.then]): d.kind for d in plan.task.structure.dependencies}
    assert links["close the microwave", "switch on the microwave"] == "time"
    assert links["take the salmon", "put the salmon in the microwave"] == "material"
    assert links["find the salmon", "take the salmon"] == "information"
    assert links["put the salmon in the microwave", "close the microwave"] == "other"
    assert plan.steps < plan.steps_alone
    assert plan.task.type == "complex"

    with pytest.raises(burnish.Stopped, match="leaves undone"):
        carry_out(APART, plan.schedule[:-1], [], 2)
    (link,) = (d for d in plan.task.structure.dependencies if d.kind == "time")
    alone = make_plan(APART, stumble(APART, 1), 1).schedule
    pause = next(slot.step for slot in alone if slot.subtask == link.then)
    late = [replace(slot, step=slot.step + (slot.step >= pause)) for slot in alone]
    assert carry_out(APART, late, [], 2) == plan.steps_alone + 1
    with pytest.raises(burnish.Stopped, match="breaks the dependency"):
        carry_out(APART, late, [link], 2)


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(list(HOUSE.goals)), min_size=1, max_size=2, unique=True),
    st.integers(0, 10**6),
    st.integers(1, 3),
)
def test_any_way_of_doing_a_job_gives_a_plan_that_works(goals, seed, robots):
    scene = Scene.draw(HOUSE, [tuple(goals)], seed)
    done = stumble(scene, seed)
    plan = make_plan(scene, done, robots)  # It raises unless it can be carried out.
    assert plan.steps <= plan.steps_alone <= len(done)
    subtasks = [task.id for task in plan.task.structure.subtasks]
    assert sorted(slot.subtask for slot in plan.schedule if slot.subtask) == subtasks


def test_the_command_gives_text_json_and_a_chart(project, endpoint):
    def sensible(body):
        seen, valid = asked(body), offered(body)
        wanted = ["pour the water into the cup", "open the water", "take the water"]
        if "Search: " in seen:
            wanted.append("walk to the " + seen.split("Search: ")[1].strip(".").split(",")[0])
        place = seen.split("The cup is" if "hand" in seen else "The water is")[1].split(".")[0]
        return next(a for a in [*wanted, f"walk to the {place.split('the ')[-1]}"] if a in valid)

    endpoint.script = sensible
    arguments = "plan", in_corridor(project, env="household"), "Pour water.", "--robots", 2
    made = project.json(*arguments, "--chart", "plan.svg")
    assert made["task"]["structure"]["subtasks"][-1]["name"] == "pour the water into the cup"
    assert "<svg" in (project.folder / "plan.svg").read_text()
    assert f"Carried out in {made['steps']} steps" in project.command(*arguments).stdout
    unknown = project.command("plan", project.path, "pour the wine")
    assert (unknown.exit_code, "there is no goal 'pour the wine'" in unknown.stderr) == (2, True)
    endpoint.script = lambda body: offered(body)[-1]
    assert "the untrained model could not pour the water" in project.command(*arguments).stderr


def test_a_house_of_the_users_has_each_fault_named_with_its_line(project):
    text = BUILT_IN.read_text().replace("rooms: [bathroom, kitchen, garage]", "rooms: [bathrom]")
    project.write("house.yaml", text.replace("{cup.filled_with", "{cop.filled_with"))
    path = in_corridor(project, env={"use": "household", "with": {"house": "house.yaml"}})
    with pytest.raises(burnish.BadInput, match=r"(?s)house.yaml:\d+: .*'bathroom'.*mean 'cup'"):
        burnish.check(path)
