"""What one run leaves for the next."""

import re
import threading

import pytest

import burnish
from burnish.storage.home import Home
from burnish.storage.journal import Journal
from burnish.tasks.task import load_task
from tests.flows.test_resume import stop
from tests.project import tickets
from tests.scripted import asked, completion, label_of, learner

COT = "step by step"


def reasons(body):
    return COT in body["messages"][0]["content"]


def test_each_test_on_the_same_rows_is_stricter_until_fresh_rows_come(project, endpoint):
    endpoint.script = lambda body: label_of(asked(body))
    levels = []
    for _ in range(3):
        announced = burnish.check(project.task(method="cot")).alpha
        levels.append(project.run().alpha)
        assert levels[-1] == announced
    assert levels == [0.04, 0.00512, pytest.approx(0.001787, abs=1e-6)]
    project.rows(tickets(120, first=1000))
    assert project.run().alpha == 0.04
    assert project.column("SELECT alpha FROM gate_tests ORDER BY recorded_at") == [*levels, 0.04]


def test_tests_older_than_a_year_no_longer_count(project):
    keys = [row.key for row in load_task(project.path).split.test]
    with Journal(Home(), "old") as journal:
        journal.add("gate_tests", "a", task="tickets", row_keys=keys, recorded_at="2020-01-01")
        assert burnish.check(project.path).alpha == 0.04
        journal.add("gate_tests", "b", task="tickets", row_keys=keys)
        assert burnish.check(project.path).alpha < 0.04


def test_a_gate_that_is_resumed_is_entered_once(project, endpoint):
    stop(project, endpoint, method="cot")
    assert burnish.resume().alpha == 0.04
    assert project.column("SELECT alpha FROM gate_tests") == [0.04]


def test_a_winner_that_the_search_shows_no_better_spends_nothing(project, endpoint):
    def script(body):  # Reasoning ties with the rest, and saves a tenth of the tokens.
        return completion(label_of(asked(body)), usage=(88 if reasons(body) else 98, 2))

    endpoint.script = script
    result = project.run()
    assert (result.alpha, result.search_score, result.search_baseline) == (0, 1, 1)
    assert not burnish.sql("FROM gate_tests")
    assert project.column("SELECT count(*) FROM llm_calls WHERE node = 'gate'") == [result.rows]


@pytest.mark.parametrize(
    ("tokens", "broken", "verdict"),
    [
        (48, 0, "Promoted: 50% fewer tokens per answer, and shown to be at most 3 points worse"),
        (48, 6, "Not promoted: 50% fewer tokens per answer, but not shown to be at most 3 points"),
        (48, 30, "No improvement: the winner is 10.0 points worse"),
        (78, 0, "No improvement: the winner ties"),
    ],
)
def test_a_much_cheaper_winner_need_only_keep_up(project, endpoint, tokens, broken, verdict):
    project.rows(tickets(1100))
    wrong = {row.input for row in load_task(project.path).split.test[:broken]}

    def script(body):
        reply = "no idea" if reasons(body) and asked(body) in wrong else label_of(asked(body))
        return completion(reply, usage=(tokens if reasons(body) else 98, 2))

    endpoint.script = script
    result = project.run(method="cot", gate={"rows": 300}, budget={"calls": 2000})
    assert result.verdict.startswith(verdict)
    assert project.column("SELECT reason FROM versions") == ["saving"] * result.promoted


def test_a_fallen_champion_is_reported_and_outdates_earlier_scores(project, endpoint):
    first = project.run()
    assert (project.run().fall, project.evaluate().fall) == (None, None)
    endpoint.script = lambda _: "a changed model"
    assert f"Warning: the champion has fallen from {first.score:.1%} to 0.0%" in (
        project.command("eval", project.path).stdout
    )
    fallen = project.run()
    assert fallen.fall == pytest.approx(first.score)
    after = project.run()
    sql = "SELECT options->'earlier' FROM runs WHERE run_id = ?"
    assert project.column(sql, after.run_id) == [[fallen.run_id]]


def scored_in(project, result):
    sql = """SELECT DISTINCT origin FROM evaluations JOIN candidates USING (run_id, candidate_id)
             WHERE run_id = ?"""
    return set(project.column(sql, result.run_id))


def test_a_night_skips_what_lost_before_and_takes_in_new_rows(project):
    first = project.run(method={"use": "gwo", "with": {"update": {"moves": ["trim"]}}})
    losers = {"the task's prompt", "constrained reply", "step by step"}
    assert losers <= scored_in(project, first)
    project.rows(tickets(160))
    second = project.run()
    assert not losers & scored_in(project, second)
    new = {text for text, _ in tickets(40, first=120)}
    assert new & set(project.column("SELECT input FROM evaluations WHERE split = 'train'"))
    assert losers <= scored_in(project, project.run(model={"name": "another"}))


def test_a_winner_that_was_not_promoted_runs_again_unless_its_rows_are_now_held_out(project):
    only_fixed = {"use": "gwo", "with": {"update": {"moves": ["add_failures"]}}}
    first = project.run(gate={"rows": 3}, method=only_fixed)
    assert first.search_score > first.search_baseline
    assert not first.promoted
    project.rows(tickets(130))
    assert "an earlier run's best" in scored_in(project, project.run())
    assert "an earlier run's best" not in scored_in(project, project.run(data={"holdout": 0.9}))


def test_of_two_runs_that_beat_one_champion_the_slower_is_not_promoted(project, endpoint):
    started, overtaken, results = threading.Event(), threading.Event(), []

    def script(body):
        if not started.is_set():
            started.set()
            overtaken.wait(60)
        return learner(body)

    endpoint.script = script
    slower = threading.Thread(target=lambda: results.append(burnish.run(project.path, seed=1)))
    slower.start()
    assert started.wait(60)
    assert burnish.run(project.path).promoted
    overtaken.set()
    slower.join()
    assert (results[0].passed, results[0].promoted) == ("gain", False)
    assert "replaced meanwhile" in results[0].verdict
    assert project.column("SELECT version FROM versions") == [1]


def copier(body):
    """It is right only by copying the answer of a demonstration of the very same row."""
    turns = [turn["content"] for turn in body["messages"][1:]]
    own = re.search(r"\d+", turns[-1])[0]
    copied = [a for q, a in zip(turns[::2], turns[1::2], strict=False) if q.endswith(f" {own}")]
    return copied[0] if copied else "no idea"


def test_an_edited_input_never_holds_out_what_the_champion_has_learnt(project, endpoint):
    rows = [(text, n, label) for n, (text, label) in enumerate(tickets(120))]
    project.rows(rows, header=("text", "n", "label"))
    first = project.run(method={"use": "gwo", "with": {"gather": {"rounds": 1}}})
    assert first.promoted
    endpoint.script = copier
    reworded = project.evaluate(data={"input": "Message: {text}"})
    assert (reworded.score, reworded.rows) == (0, first.rows)
    assert burnish.check(project.path).alpha < first.alpha
    with pytest.raises(burnish.BadInput, match="rollback TASK --to 0"):
        project.run(data={"input": "{n} {text}"})
    burnish.rollback(project.path, 0)
    assert project.evaluate().rows


def test_a_gate_keeps_to_the_rows_that_it_entered(project, endpoint):
    project.rows(tickets(400))
    stop(project, endpoint, after=20, method="cot", budget={"calls": 100})
    project.task(budget={"calls": 1000})
    assert [burnish.resume().rows] == project.column("SELECT len(row_keys) FROM gate_tests")
    short = project.run(method="self_consistency", budget={"calls": 100})
    assert f"The budget covered {short.rows} of 23 rows." in short.notes


def test_another_model_is_no_fall(project, endpoint):
    endpoint.script = lambda body: label_of(asked(body)) if body["model"] == "big" else "no idea"
    assert burnish.evaluate(project.path, **{"model.name": "big"}).score == 1
    assert project.evaluate().fall is None


def test_resume_passes_over_a_later_eval(project, endpoint):
    stop(project, endpoint)
    project.evaluate()
    assert burnish.resume().promoted
