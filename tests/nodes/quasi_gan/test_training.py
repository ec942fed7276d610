import threading
from collections import Counter
from dataclasses import asdict
from datetime import timedelta

import pytest

import burnish
from burnish.nodes.quasi_gan.contest import CRITIC
from burnish.nodes.quasi_gan.flaws import FLAWS, scheduled
from burnish.tasks.task import load_task
from tests.flows.test_resume import outcome, tally
from tests.nodes.quasi_gan.players import BETTER, cast, part_of
from tests.scripted import Scripted, asked, completion, label_of, learner, refusal


def method(preset=None, rounds=3):
    return {"use": "quasi_gan", "preset": preset, "with": {"begin": {"rounds": rounds}}}


def outputs(project, node):
    return project.column("SELECT outputs FROM node_runs WHERE node = ? ORDER BY visit", node)


def test_the_schedule_is_the_papers():
    assert list(FLAWS) == ["jump", "confusion", "fuzzy", "wrapper"]
    assert [len(set(scheduled(n))) for n in range(1, 13)] == [1, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3]
    assert [scheduled(1), scheduled(2)] == [("jump",), ("confusion",)]
    assert {flaw for n in (3, 4, 5) for flaw in scheduled(n)} == set(FLAWS)
    assert len({scheduled(n) for n in range(6, 10)}) == 4


def test_the_generators_run_at_once_and_every_step_is_in_history(project, endpoint):
    both, teacher = threading.Barrier(2, timeout=20), Scripted()
    waiting = Counter(g1=6, g2=6)

    def script(body):
        if waiting[part := part_of(body)]:
            waiting[part] -= 1
            both.wait()
        return cast(body)

    endpoint.script = teacher.script = script
    strong = {"name": "teacher", "base_url": teacher.url}
    result = project.run(method=method("paper", rounds=6), teacher=strong)
    teacher.close()
    assert (result.promoted, result.instruction) == (True, BETTER)
    assert Counter(map(part_of, teacher.requests))["g2"] == 6
    assert set(map(part_of, endpoint.requests)) == {"g1"}
    spans = burnish.sql("FROM node_runs WHERE node IN ('g1', 'g2') ORDER BY visit")
    for pair in zip(spans[::2], spans[1::2], strict=True):
        ends = [run["started_at"] + timedelta(seconds=run["seconds"]) for run in pair]
        assert max(run["started_at"] for run in pair) < min(ends)

    assert [tuple(o["flawed"]["flaws"]) for o in outputs(project, "g2")] == [
        scheduled(n) for n in range(1, 7)
    ]
    assert outputs(project, "g1")[0]["sound"]["text"] == "I cannot tell."
    assert outputs(project, "d")[0]["critique"]["weaknesses"] == ["It names no topic."]
    updates = outputs(project, "tgd")[0]["updates"]
    assert updates["g1"]["gradient"] == "The prompt lacks a rule to look closely."
    assert {player: update["prompt"]["text"] for player, update in updates.items()} == {
        "g1": BETTER,
        "g2": "Be a subtler forger.",
        "d": "Be a sharper critic.",
    }
    first, second, *_ = (body for body in teacher.requests if part_of(body) == "d")
    assert first["messages"][0]["content"] == CRITIC
    system = second["messages"][0]["content"]
    assert system.startswith("Be a sharper critic.")
    assert system.endswith("- Name the topic.")
    assert "The right answer" not in asked(second)


@pytest.mark.parametrize(
    ("preset", "calls", "flaws"),
    [
        ("g1_d", {"g1": 1, "d": 1, "tgd": 1}, None),
        ("with_g2", {"g1": 1, "g2": 1, "d": 1, "tgd": 1}, 1),
        ("with_schedule", {"g1": 1, "g2": 1, "d": 1, "tgd": 1}, 2),
        ("with_gradients", {"g1": 1, "g2": 1, "d": 1, "tgd": 5}, 2),
    ],
)
def test_each_ablation_adds_its_part(project, endpoint, preset, calls, flaws):
    endpoint.script = cast
    assert project.run(method=method(preset)).promoted
    sql = """SELECT c.node FROM llm_calls c JOIN node_runs n ON n.id = node_run_id
             WHERE graph = 'quasi_gan' AND visit = 1"""
    assert Counter(project.column(sql)) == calls
    third = outputs(project, "g2")[2]["flawed"]
    assert (third and len(third["flaws"])) == flaws


def test_by_default_a_step_that_does_worse_is_dropped_early(project, endpoint):
    def script(body):
        if part_of(body) != "g1":
            return cast(body)
        right = BETTER not in body["messages"][0]["content"] and "boots" not in asked(body)
        return label_of(asked(body)) if right else "I cannot tell."

    endpoint.script = script
    result = project.run(method=method(), budget={"calls": 2000})
    assert (result.instruction, result.promoted) == (project.spec["prompt"], False)
    sql = """SELECT count(*) FROM evaluations JOIN candidates USING (candidate_id)
             WHERE origin = 'textual gradient'"""
    assert project.column(sql) == [20]
    reviews = [asked(body) for body in endpoint.requests if part_of(body) == "d"]
    assert len(reviews) == 3
    assert all("The right answer:\nproduct" in review for review in reviews)
    assert project.run(method=method("paper")).instruction == BETTER


@pytest.mark.parametrize(
    ("part", "reply", "reason"),
    [
        ("d", "Looks fine to me!", "the critique was malformed"),
        ("d", completion('{"weaknesses": ["It', "length"), "the critique was malformed"),
        ("gradient", completion("It lacks and lacks and", "length"), "the gradient was malformed"),
        ("rewrite", "Thank you for asking!", "it is no instruction"),
        ("rewrite", None, "it quotes a training row"),
    ],
)
def test_what_is_malformed_is_recorded_and_skipped(project, endpoint, part, reply, reason):
    row = load_task(project.path).split.train[0]
    reply = reply or f"Check: for '{row.input}', say {row.answers[0]}."
    endpoint.script = lambda body: reply if part_of(body) == part else cast(body)
    assert project.run(method=method("paper")).instruction == project.spec["prompt"]
    dropped = [step["updates"]["g1"]["prompt"]["dropped"] for step in outputs(project, "tgd")]
    assert dropped == [reason] * 3


def test_a_chain_hands_on_its_candidate_shares_the_budget_and_gates_once(project, endpoint):
    endpoint.script = lambda body: learner(body) if part_of(body) == "g1" else cast(body)
    result = project.run(method=["gwo", "quasi_gan"], budget={"calls": 400})
    gwo, gan, gate = burnish.sql("FROM node_runs WHERE graph = 'run' ORDER BY started_at")
    assert (gwo["node"], gan["node"], gate["node"]) == ("gwo", "quasi_gan", "gate")
    assert gan["inputs"] == gwo["outputs"] != gwo["inputs"]
    assert gate["inputs"]["winner"] == gan["outputs"]["candidate"]
    assert {"generate", "d", "tgd"} <= set(project.column("SELECT node FROM llm_calls"))
    assert result.promoted
    assert result.calls == len(endpoint.requests) <= 400


@pytest.mark.parametrize("part", ["g2", "d", "gradient", "rewrite"])
def test_it_resumes_from_any_player_with_no_call_repeated(project, endpoint, part):
    endpoint.script = cast
    unbroken = burnish.run(project.task(method=method("paper")), home="unbroken")
    expected = tally(endpoint.requests)
    faults = [refusal(401, "no")]
    endpoint.script = lambda b: faults.pop() if faults and part_of(b) == part else cast(b)
    with pytest.raises(burnish.Stopped):
        project.run()
    resumed = asdict(burnish.resume())
    assert outcome(resumed | {"calls": resumed["calls"] - 1}) == outcome(asdict(unbroken))
    assert tally(project.column("SELECT request FROM llm_calls WHERE status = 'ok'")) == expected
