"""On a real entailment model: a small one, where the default is RoBERTa-large."""

import pytest

import burnish
from tests.nodes.optimacs.post_office import part_of
from tests.scripted import asked

pytest.importorskip("torch")

NLI = {"model": "cross-encoder/nli-deberta-v3-small"}
STORY = "Anna is a doctor in Lyon. She cycles to the hospital every morning, whatever the weather."
ROWS = {
    "How does Anna get to work?": ("She rides a bike.", "Anna rides her bicycle to work.", 1),
    "What is Anna's job?": ("Anna is a doctor.", "Anna is a baker.", 0),
    "Where does Anna work?": ("Anna works in Lyon.", "I cannot say.", 0),
    "Does she go by car?": ("no", "Answer: No.", 1),
}


def test_an_answer_is_right_if_it_entails_the_gold_one_without_the_context(project, endpoint):
    rows = [(STORY, question, gold) for question, (gold, _, _) in ROWS.items()]
    project.rows(rows, header=("story", "question", "label"))
    endpoint.script = lambda body: ROWS[asked(body).splitlines()[-1]][1]
    project.evaluate("all", metric="nli", nli=NLI, data={"input": "{story}\n{question}"})
    scores = burnish.sql("SELECT reply, score FROM evaluations")
    assert {tuple(row.values()) for row in scores} == {row[1:] for row in ROWS.values()}


def test_a_rewrite_that_drops_a_fact_is_entailed_one_way_only(project, endpoint):
    names = ["Anna", "Boris", "Carla", "David", "Elena", "Frank", "Greta", "Henry"]
    project.rows([(f"{name} is a doctor and lives in Lyon.", "yes") for name in names])

    def script(body):
        text = asked(body).splitlines()[-1]
        return text.replace(" and lives in Lyon", "") if part_of(body) == "rewrite" else "yes"

    endpoint.script = script
    method = {"use": "fixed_format", "with": {"fix": {"formats": ["list"]}}}
    winner = project.run(method=method, nli=NLI).candidate_id
    result = project.json(
        "eval", project.path, "--split", "all", "--candidate", winner, "--entailment"
    )
    assert result["entailment"] == {"nl2fe": 1, "f2nle": 0, "bie": 0, "rows": 8}


def test_a_model_that_cannot_be_loaded_is_named_before_any_call(project, endpoint):
    (project.folder / "empty").mkdir()
    with pytest.raises(burnish.BadInput, match=r"nli\.model: cannot load 'empty'"):
        project.run(metric="nli", nli={"model": "empty"})
    assert not endpoint.requests
