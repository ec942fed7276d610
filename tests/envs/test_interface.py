"""Environments from a task file, played by a scripted endpoint."""

import json

import pytest

import burnish
from burnish.tasks.task import load_task
from tests.scripted import asked
from tests.tiny import CORRIDOR, in_corridor


def test_any_endpoint_can_act_and_equal_states_share_a_call(project, endpoint):
    endpoint.script = lambda body: json.dumps({"answer": asked(body).split()[1]})
    in_corridor(project, env={"use": "corridor:Corridor", "with": {"length": 4}})
    result = project.evaluate(budget={})
    assert (result.score, result.episodes["steps"], result.calls) == (1, 4, 8)
    assert project.column("SELECT DISTINCT steps FROM episodes") == [4]
    endpoint.script = lambda body: "left, or maybe right"
    assert project.evaluate().score == 0


def test_gwo_runs_in_an_environment_and_text_methods_are_refused(project, endpoint):
    in_corridor(project)
    assert project.run(method="gwo").status == "finished"
    with pytest.raises(burnish.BadInput, match="'quasi_gan' does not work in an `env`"):
        project.run(method="quasi_gan")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("== self.length, False, info", "== self.length, info", "step should return"),
        ('["left", "right", "wait"]', "[]", "lists no action"),
        ('["left", "right", "wait"]', '"left"', "should be a list of texts"),
        ("float(self.place == self.length)", "float('nan')", "reward should be a number"),
        ("self.place + 1", "1 / 0", "at step 1 with seed .*ZeroDivisionError"),
    ],
)
def test_a_broken_environment_is_named(project, endpoint, old, new, cause):
    endpoint.script = lambda body: asked(body).split()[1]
    in_corridor(project)
    project.write("corridor.py", CORRIDOR.replace(old, new))
    with pytest.raises(burnish.Stopped, match=cause):
        project.evaluate()


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ("househld", "did you mean 'household'"),
        ("corridor:Coridor", "did you mean 'Corridor'"),
        ({"use": "household", "with": {"robot": 2}}, r"env.with.robot: .*did you mean 'robots'"),
        ({"use": "household", "with": {"robots": 0}}, "env.with.robots: should be greater"),
        ({"use": "household", "with": {"goals": "heat the salmn"}}, "mean 'heat the salmon'"),
        ({"use": "household", "with": {"house": "none.yaml"}}, "none.yaml: cannot be read"),
        ("textworld", "env.with.games: is missing"),
    ],
)
def test_a_fault_in_the_task_file_is_named(project, env, cause):
    with pytest.raises(burnish.BadInput, match=cause):
        burnish.check(in_corridor(project, env=env))


def test_settings_take_the_types_that_a_factory_expects(project):
    path = in_corridor(project)
    factory = "def make(a, b=0, c: 'Missing' = None, d: bool = True, e='x'): return [a, b, c, d, e]"
    project.write("own.py", factory)
    given = {"a": "2", "b": "0.1", "c": "text", "d": "false", "e": "007"}
    task = load_task(path, {"env": {"use": "own:make", "with": given}})
    assert task.world.make() == [2, 0.1, "text", False, "007"]


def test_a_layout_keeps_its_side_as_seeds_are_added(project):
    path = in_corridor(project)
    few, many = (load_task(path, {"env": {"use": "household", "seeds": n}}) for n in (100, 400))
    assert set(few.split.test) < set(many.split.test)
    assert not {row.input for row in many.split.test} & {row.input for row in many.split.train}


def test_a_textworld_game_is_won_by_its_own_walkthrough(project):
    textworld = pytest.importorskip("textworld", reason="needs the `textworld` extra")
    options = textworld.GameOptions()
    options.seeds, options.path = 1, str(project.folder / "games/one.z8")
    options.nb_rooms, options.nb_objects, options.quest_length = 2, 4, 2
    _, game = textworld.make(options)
    env = {"use": "textworld", "with": {"games": "games"}, "seeds": 2, "holdout": 1e-9}
    task = load_task(in_corridor(project, env=env))
    observation, info = (played := task.world.make()).reset(seed=0)
    assert game.objective.split()[0] in observation
    for command in game.walkthrough:
        assert command in info["actions"]
        observation, reward, terminated, _, info = played.step(command)
    assert (reward, terminated, info["success"]) == (1, True, True)
