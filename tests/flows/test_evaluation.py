"""Answer-time refinement, and stability."""

import json
from itertools import count

import pytest

import burnish
from tests.flows.test_agent import promote
from tests.flows.test_nights import copier
from tests.nodes.quasi_gan.players import cast, part_of
from tests.project import tickets
from tests.scripted import asked, label_of, refusal


def test_one_question_is_refined_until_the_critic_accepts(project, endpoint):
    endpoint.script = cast
    assert project.command("ask", project.path, "my boots").stdout == "I cannot tell.\n"
    result = project.json("ask", project.path, "my boots", "--refine", "quasi_gan")
    assert (result["answer"], result["calls"]) == ("product", 11)
    assert result["answer_tokens"] == result["tokens"]
    assert project.column("SELECT count(*) FROM node_runs WHERE node = 'd'") == [2]
    assert burnish.write_report().exists()
    assert not burnish.versions(project.path)


def test_a_critic_that_never_accepts_costs_at_most_seventeen_calls(project, endpoint):
    fresh = count()

    def script(body):
        if part_of(body) in ("g1", "d"):
            return cast(body)
        return f"Try another way, number {next(fresh)}."

    endpoint.script = script
    assert burnish.ask(project.path, "my boots", refine="quasi_gan").calls == 17


def test_refining_never_sees_the_gold_answer(project, endpoint):
    project.rows([(text, f"secret{n}") for n, (text, _) in enumerate(tickets(20))])
    endpoint.script = cast
    for graph in ("quasi_gan", "self_refine", "debate"):
        assert burnish.evaluate(project.task(metric="exact"), "all", refine=graph).rows == 20
    assert "secret" not in json.dumps(
        [endpoint.requests, burnish.sql("FROM node_runs")], default=str
    )


def test_a_refined_eval_counts_every_call_and_resumes(project, endpoint):
    seen = count()
    endpoint.script = lambda body: refusal(401, "no") if next(seen) == 50 else cast(body)
    assert (
        project.command("eval", project.path, "--refine", "quasi_gan", "--rows", 10).exit_code == 1
    )
    result = burnish.resume()
    assert (result.score, result.rows) == (1, 10)
    assert project.column("SELECT count(*) = count(DISTINCT key) + 1 FROM llm_calls") == [True]
    plain = project.evaluate()
    assert (plain.score, plain.fall) == (0, None)
    assert result.answer_tokens > 10 * plain.answer_tokens


def test_self_refine_revises_until_it_finds_no_fault(project, endpoint):
    def script(body):
        if "response_format" in body:
            return json.dumps({"fault": "Wrong topic.", "is_right": "billing" in asked(body)})
        return "billing" if "Wrong topic." in asked(body) else "account"

    endpoint.script = script
    result = burnish.ask(project.path, "an invoice", refine="self_refine")
    assert (result.answer, result.calls) == ("billing", 4)


def test_debaters_see_each_other_and_then_vote(project, endpoint):
    def script(body):
        if "Another answer:\nbilling" in asked(body):
            return "billing"
        return "billing" if body["temperature"] == 1 else "account"

    endpoint.script = script
    one_round = {"use": "debate", "with": {"vote": {"rounds": 1}}}
    result = burnish.ask(project.path, "an invoice", refine=one_round)
    assert (result.answer, result.calls) == ("billing", 6)


def test_a_graph_of_the_wrong_kind_is_refused(project):
    assert "--refine debate" in project.command("run", project.task(method="debate")).stderr
    assert (
        "did you mean 'debate'" in project.command("eval", project.path, "--refine", "debat").stderr
    )


def test_variation_is_the_mean_distance_from_temperature_zero(project, endpoint):
    def script(body):  # Billing is lost above 0.5, and boots are only got right at 0.1.
        label, degree = label_of(asked(body)), body["temperature"]
        wrong = {"billing": degree > 0.5, "product": degree != 0.1}.get(label)
        return "no idea" if wrong else label

    endpoint.script = script
    project.task(budget=None)
    result = project.json("eval", project.path, "--split", "all", "--stability")
    assert [score for _, score in result["by_temperature"]] == [0.75, 1] + [0.75] * 4 + [0.5] * 5
    assert (result["variation"], result["calls"]) == (pytest.approx(0.15), 11 * 120)
    assert "15.00 points" in project.command("show").stdout
    assert "The score at each temperature" in burnish.write_report().read_text()
    assert project.command("eval", project.path, "--temperatures", "0,3").exit_code == 2


def test_no_variation_is_claimed_for_an_endpoint_that_refuses_temperature(project, endpoint):
    endpoint.script = lambda body: refusal(400, "no temperature") if "temperature" in body else "x"
    assert burnish.evaluate(project.path, temperatures=[1]).variation is None


def test_any_version_or_candidate_can_be_scored(project):
    result = project.run()
    assert burnish.evaluate(project.path, version=0).score == result.baseline
    output = project.command("eval", project.path, "--candidate", result.candidate_id).stdout
    assert output.startswith(f"Candidate {result.candidate_id} scores {result.score:.1%}")
    assert project.command("eval", project.path, "--candidate", "nothing").exit_code == 2


def test_an_empty_question_is_refused(project, endpoint):
    for empty in ("", None, {"text": " "}):
        with pytest.raises(burnish.BadInput, match="empty"):
            burnish.ask(project.path, empty, refine="quasi_gan")
    assert not endpoint.requests


def test_a_budget_that_runs_out_does_not_keep_only_the_easy_rows(project, endpoint):
    def script(body):
        if part_of(body) != "g1":
            return cast(body)
        return "billing" if "invoice" in asked(body) else "I cannot tell."

    endpoint.script = script
    result = burnish.evaluate(project.task(budget={"calls": 200}), "all", refine="quasi_gan")
    assert 5 < result.rows < 120
    assert result.score == burnish.evaluate(project.path, "all", rows=result.rows).score


def test_a_reworded_question_is_not_shown_its_own_row(project, endpoint):
    promote(project, endpoint, 2)
    fault = json.dumps({"fault": "Wrong.", "is_right": False})
    endpoint.script = lambda body: fault if "response_format" in body else copier(body)
    assert burnish.evaluate(project.path, "all", rows=20, refine="self_refine").score == 0


def test_a_candidate_that_learnt_from_other_columns_is_refused(project):
    project.rows([("x", *row) for row in tickets(60)], header=("note", "text", "label"))
    winner = project.run(budget={"calls": 150}).candidate_id
    burnish.rollback(project.path, 0)
    with pytest.raises(burnish.BadInput, match=f"candidate {winner} learnt from the columns"):
        burnish.evaluate(project.task(data={"input": "{note} {text}"}), candidate=winner)
