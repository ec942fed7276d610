"""Whole runs on a tiny model."""

import json
import shutil

import pytest

import burnish
from burnish.models.workshop import Workshop
from burnish.nodes.ppo import rollouts
from tests.project import tickets, wait_for
from tests.tiny import in_corridor, on_tiny, ppo


def weights_of(project):
    return burnish.export(project.path)["candidate"]["agents"]["agent"]["adapter"]["id"]


def test_a_users_environment_is_learnt_gated_reported_and_exported(project):
    in_corridor(project)
    result = burnish.run(on_tiny(project, method=ppo(16)))
    assert (result.promoted, result.score, result.episodes["steps"]) == (True, 1, 3)
    assert result.episodes["return"] == pytest.approx(0.95**2)
    assert result.baseline < 0.7
    nodes = project.column("SELECT node FROM node_runs WHERE graph = 'ppo' AND visit = 12")
    assert sorted(nodes) == ["advantage", "rollout", "update"]
    assert project.column("SELECT count(*) FROM llm_calls") == [result.calls]
    assert not list((project.home / "checkpoints").iterdir())
    assert "Steps        3.00" in project.command("eval", project.path).stdout
    assert 'alt="Steps per episode"' in burnish.write_report(result.run_id).read_text()
    assert "answers no text" in project.command("ask", project.path, "go").stderr

    assert project.command("export", project.path, "--out", "robot").exit_code == 0
    shutil.rmtree(project.home)
    with burnish.load("robot") as champion:
        ways = [champion.act(f"1 {way}", ["wait", "left", "right"]) for way in ("left", "right")]
    assert ways == ["left", "right"]

    from peft import AutoPeftModelForCausalLM

    plain = AutoPeftModelForCausalLM.from_pretrained("robot")
    assert any(w.any() for name, w in plain.named_parameters() if "lora_B" in name)
    (project.folder / "robot/adapter_model.safetensors").write_bytes(b"other")
    with (
        pytest.raises(burnish.BadInput, match="missing or changed"),
        burnish.load("robot") as robot,
    ):
        robot.act("go left 0", ["left", "right"])


def test_a_killed_run_loses_no_finished_update(project):
    in_corridor(project)
    on_tiny(project, method=ppo(30))
    process = project.start("run", project.path)
    wait_for(lambda: any(project.home.glob("checkpoints/*.[1-9][0-9].pt")))
    process.kill()
    process.communicate()
    done = project.column("SELECT id FROM node_runs WHERE node = 'update'")
    assert 3 <= len(done) < 30
    assert burnish.resume().promoted
    assert project.column("SELECT count(*) FROM metrics WHERE name = 'round'") == [30]


def test_a_resumed_run_ends_at_the_weights_of_an_unbroken_one(project, monkeypatch):
    from safetensors.torch import load_file

    monkeypatch.setattr("burnish.models.trainable.trunk.ROOM", 0)
    in_corridor(project)
    burnish.run(on_tiny(project, method=ppo(6)), home="unbroken")
    work, seen, play, plays = Workshop.work, [], rollouts.play, []

    async def stopped_after_saving(self, setup, before, job):
        outcome = await work(self, setup, before, job)
        if before in (3, 7, 11) and before not in seen:  # One of each node.
            seen.append(before)
            raise burnish.Stopped("power cut")
        return outcome

    monkeypatch.setattr(Workshop, "work", stopped_after_saving)
    monkeypatch.setattr(rollouts, "play", lambda *given: plays.append(1) or play(*given))
    for go in (project.run, burnish.resume, burnish.resume):
        with pytest.raises(burnish.Stopped, match="power cut"):
            go()
    burnish.resume()
    assert len(plays) == 7
    ours, theirs = (
        load_file(*(project.folder / home).glob("adapters/*/*.safetensors"))
        for home in (".burnish", "unbroken")
    )
    assert all(ours[name].equal(theirs[name]) for name in theirs)


def test_minutes_bound_the_training_and_leave_time_for_the_gate(project):
    in_corridor(project)
    result = burnish.run(on_tiny(project, method=ppo(10**6), budget={"minutes": 0.1}))
    assert result.status == "finished"
    assert project.column("SELECT max(value) FROM metrics WHERE name = 'trained'") == [1]


def test_labels_are_learnt_after_gwo_and_answered_with_a_short_prompt(project):
    pytest.importorskip("burnish.models.local.server", reason="needs the `local` extra")
    project.rows(rows := tickets(200))
    result = burnish.run(
        on_tiny(project, method=["gwo", ppo(15, update={"rate": 0.01})], budget={"calls": 300})
    )
    assert (result.promoted, result.winner) == (True, "trained weights")
    assert result.score > 0.9
    assert project.command("ask", project.path, "my new invoice").stdout == "billing\n"
    evaluated = project.json("eval", project.path)
    sql = "SELECT DISTINCT json_array_length(request->'messages') FROM llm_calls WHERE run_id = ?"
    assert project.column(sql, evaluated["run_id"]) == [2]
    assert "scores its choices" in project.command("export", project.path, "--request", "a").stderr

    # Rows that the weights have learnt stay out of any test, wherever they are moved.
    project.rows(rows, "test.csv")
    project.rows(tickets(60, 1000), "train.csv")
    moved = project.evaluate(data={"path": None, "train": "train.csv", "test": "test.csv"})
    trained = len(
        (project.home / "adapters" / weights_of(project) / "learnt.txt").read_text().split()
    )
    assert moved.rows == len(rows) - trained < 100

    # The next night goes on from those weights.
    second = project.run(method=ppo(1, update={"rate": 1e-9}))
    sql = "SELECT value FROM metrics WHERE name = 'success' AND run_id = ?"
    assert project.column(sql, second.run_id)[0] > 0.7
    assert project.run(method="gwo", budget={"calls": 150}).status == "finished"
    with pytest.raises(burnish.BadInput, match=r"version 1 runs on `local: tiny` alone"):
        project.run(model={"local": "other"})


@pytest.mark.parametrize("credit", ["independent", "summed"])
def test_two_robots_train(project, credit):
    in_corridor(project, env={"use": "household", "with": {"robots": 2}, "seeds": 30, "steps": 3})
    method = ppo(2, rollout={"layouts": 2, "repeats": 2}, advantage={"credit": credit})
    assert burnish.run(on_tiny(project, method=method)).episodes["steps"] == 3
    sql = "SELECT outputs FROM node_runs WHERE node = 'advantage' LIMIT 1"
    (outputs,) = project.column(sql)
    assert (
        sum(outputs["advantages"]["visits"]) == 4 * 2 * 2
    )  # Episodes, steps but the last, robots.


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "needs a `local` model"),
        ({"metric": "exact"}, "needs `label` or `choice`"),
        ({"program": "maths"}, "trains a single agent"),
    ],
)
def test_a_task_that_cannot_be_trained_is_refused_before_any_call(project, keys, cause):
    done = project.command("check", project.task(method="ppo", **keys), "--json")
    assert (done.exit_code, cause in json.loads(done.stdout)["error"]) == (2, True)
