import burnish
from burnish.tasks.task import load_task
from tests.project import tickets
from tests.scripted import asked, is_rewrite, label_of, learner

COT = "step by step"


def sides(project, endpoint, champion, winner):
    """Run the `cot` baseline, with each side right on the rows that its function picks."""
    split = load_task(project.path).split
    held_out = {row.input: n for n, row in enumerate(split.test)}

    def script(body):
        picks = winner if COT in body["messages"][0]["content"] else champion
        return label_of(asked(body)) if picks(held_out[asked(body)]) else "no idea"

    endpoint.script = script
    return project.run(method="cot", gate={"rows": 100})


def test_a_gain_beyond_chance_is_promoted(project, endpoint):
    project.rows(tickets(400))
    result = sides(project, endpoint, lambda n: n >= 10, lambda n: n < 98)
    assert (result.baseline, result.score, result.fixed, result.broken) == (0.9, 0.98, 10, 2)
    assert (round(result.p_value, 4), result.alpha, result.promoted) == (0.0386, 0.04, True)
    assert project.column("SELECT version FROM versions") == [1]


def test_a_gain_that_could_be_chance_is_not(project, endpoint):
    result = sides(project, endpoint, lambda n: n >= 3, lambda n: True)
    assert not result.promoted
    assert "could be chance" in result.verdict
    assert not burnish.sql("FROM versions")


def test_a_winner_that_only_fits_the_search_rows_is_shown_and_refused(project, endpoint):
    held_out = {row.input for row in load_task(project.path).split.test}

    def script(body):
        is_champion = body["messages"][:-1] == [
            {"role": "system", "content": project.spec["prompt"]}
        ]
        return label_of(asked(body)) if is_champion == (asked(body) in held_out) else "no idea"

    endpoint.script = script
    output = project.command("run", project.path).stdout
    assert "No improvement: the winner is 100.0 points worse" in output
    assert "Held out     100.0% -> 0.0%" in output
    assert "In search    0.0% -> 100.0%" in output
    assert not burnish.sql("FROM versions")


def test_when_all_tie_nothing_is_tested(project, endpoint):
    endpoint.script = lambda body: learner(body) if is_rewrite(body) else "billing"
    result = project.run()
    assert result.verdict.startswith("No improvement")
    assert (result.promoted, result.alpha, result.score) == (False, 0, result.baseline)


def test_held_out_rows_are_only_ever_asked_and_only_by_the_gate(project):
    project.run()
    held_out = [row.input for row in load_task(project.path).split.test]
    calls = burnish.sql("SELECT node, request FROM llm_calls")
    assert {call["node"] for call in calls} == {"generate", "update", "gate"}
    for call in calls:
        turns = call["request"]["messages"][: -1 if call["node"] == "gate" else None]
        lines = {line.split(": ")[-1] for turn in turns for line in turn["content"].splitlines()}
        assert lines.isdisjoint(held_out)


def test_the_next_run_starts_from_the_champion_and_scores_it_afresh(project, endpoint):
    first = project.run()
    assert project.evaluate().score == first.score
    endpoint.script = lambda _: "a changed model"
    second = project.run()
    assert (second.baseline, second.version, second.promoted) == (0, 1, False)
    assert project.column("SELECT champion_id FROM runs WHERE run_id = ?", second.run_id) == [
        first.candidate_id
    ]
