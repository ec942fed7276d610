import json

import pytest

import burnish
from tests.scripted import Scripted, asked, is_judging, is_rewrite, learner


def paper(**settings):
    return {"use": "gwo", "preset": "paper", "with": settings}


def packs(project, node):
    sql = "SELECT outputs->>'$.pack[*].candidate.candidate_id' FROM node_runs WHERE node = ?"
    return project.column(f"{sql} ORDER BY visit", node)


def test_five_wolves_answer_one_question_in_each_of_ten_rounds(project, endpoint):
    project.run(method=paper())
    heats = project.column("SELECT inputs->'heat' FROM node_runs WHERE node = 'generate'")
    assert [len(heat["rows"]) for heat in heats] == [1] * 50
    assert sum(map(is_rewrite, endpoint.requests)) == 2 * 9
    first = project.column("SELECT body->'agents'->'agent' FROM candidates WHERE origin = 'drawn'")
    assert len({wolf["instruction"] for wolf in first}) == 5
    assert len({json.dumps(wolf["decoding"]) for wolf in first}) == 5


@pytest.mark.parametrize("rule", ["weighted_mean", "one_leader", "classic"])
def test_leaders_stay_except_under_the_classic_rule(project, rule):
    project.run(method=paper(gather={"rounds": 3}, update={"rule": rule}))
    before, after = packs(project, "rank")[0], packs(project, "update")[0]
    stayed = [old == new for old, new in zip(before, after, strict=True)]
    assert stayed == [rule != "classic"] * 3 + [False] * 2


def test_a_wolf_that_sets_a_problem_ranks_last_however_well_it_is_marked(project, endpoint):
    def script(body):
        if is_judging(body):
            answers = "<response>A new problem" not in asked(body)
            marks = dict.fromkeys(("logic", "ingenuity", "completeness"), 40 if answers else 100)
            return json.dumps(marks | {"answers_the_request": answers})
        return (
            "An answer." if "Split the task" in body["messages"][0]["content"] else "A new problem"
        )

    endpoint.script = script
    method = paper(gather={"wolves": 10, "rounds": 1})
    assert (
        "Split the task"
        in project.run(method=method, metric="judge", data={"answer": None}).instruction
    )


def test_the_teacher_judges_and_writes_while_the_model_answers(project, endpoint):
    teacher = Scripted()
    method = paper(gather={"rounds": 2, "prompts": "generated", "cot": True})
    result = project.run(method=method, teacher={"name": "big", "base_url": teacher.url})
    teacher.close()
    assert all(is_judging(body) or is_rewrite(body) for body in teacher.requests)
    assert not any(is_judging(body) or is_rewrite(body) for body in endpoint.requests)
    assert result.instruction in map(learner, teacher.requests)
    assert "step by step" in result.winner
    assert len(burnish.sql("FROM llm_calls WHERE role = 'teacher'")) == len(teacher.requests)
