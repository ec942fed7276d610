import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as some

import burnish
from burnish.graphs.team import case_in
from burnish.tasks.rows import Template
from burnish.tasks.spec import Member
from burnish.tasks.team import share_of
from tests.nodes.quasi_gan.players import cast, part_of
from tests.project import ROOT, tickets
from tests.scripted import Scripted, asked, completion, is_rewrite, label_of, refusal

PAIR = {
    "agents": {"first": {"prompt": "Pass it on."}, "second": {"prompt": "Sort it.", "input": ""}},
    "edges": [
        {"from": "START", "to": "first"},
        {"from": "first", "to": "second"},
        {"from": "second", "to": "END"},
    ],
}


def system(body):
    return body["messages"][0]["content"]


def test_the_maths_team_replans_until_its_limit_and_any_agent_may_end(project, endpoint):
    def script(body):
        if "parcel" in asked(body) and system(body).startswith("You check"):
            return "Fine.\n**Final answer:** delivery"
        return "Replan: import os" if system(body).startswith("You write") else "A step."

    endpoint.script = script
    project.task(program="maths")
    with burnish.load(project.path) as agent:
        assert agent("my parcel") == "delivery"
    assert len(endpoint.requests) == 2
    burnish.evaluate(project.path, rows=12)
    turns = project.column("SELECT list(receiver ORDER BY turn) FROM messages GROUP BY row_id")
    assert {tuple(row) for row in turns} == {
        ("planner", "verifier"),
        ("planner", "verifier", "coder") * 8,
    }
    coder = next(body for body in endpoint.requests if system(body).startswith("You write"))
    assert asked(coder).endswith("\n\nFrom planner:\nA step.\n\nFrom verifier:\nA step.")
    assert "Classify the message." in system(coder)


def test_each_reader_sees_the_question_and_only_its_part(project, endpoint):
    context = "\n".join(f"Passage {n} is long." for n in range(10))
    project.rows(
        [(context, text, label) for text, label in tickets(20)], header=("c", "q", "label")
    )
    endpoint.script = lambda body: "Nothing."
    project.task(program="readers", data={"input": "{c}\n\nQ: {q}"})
    burnish.ask(project.path, {"c": context, "q": "Who?"})
    parts = [re.findall(r"Passage (\d)", asked(body)) for body in endpoint.requests]
    assert parts == [[str(n), str(n + 1)] for n in range(0, 10, 2)]
    assert all("Q: Who?" in asked(body) for body in endpoint.requests)


@given(
    some.text("ab .\n\u3002", min_size=3).filter(lambda t: len(t.strip()) > 2), some.integers(1, 7)
)
def test_the_shares_make_up_the_whole(context, parts):
    template = Template("{c}{q}", ("c", "q"))
    row = template.row({"c": context, "q": "?"})
    members = (Member(share=f"{n}/{parts}", input="{C}") for n in range(1, parts + 1))
    joined = "".join(share_of(row, member, template) for member in members)
    assert "".join(joined.split()) == "".join(context.split())


@pytest.mark.parametrize(
    ("reply", "case"),
    [
        ("ok\n## FINAL ANSWER: 3", "final answer"),
        ("There is no final answer yet.", "otherwise"),
        ("Finally, no.", "otherwise"),
        ("Final answer: 2\nFinal. Replan\n- replan: more", "replan"),
    ],
)
def test_a_case_must_start_a_line(reply, case):
    assert case_in(reply, ["final", "final answer", "replan", "otherwise"]) == case


def test_branches_run_side_by_side_and_an_agent_may_have_its_own_model(project, endpoint):
    other = Scripted()
    other.script, endpoint.script = lambda body: "Far.", lambda body: label_of(asked(body))
    agents = {name: {"prompt": name} for name in ("near", "far", "judge")}
    agents["far"]["model"] = {"name": "big", "base_url": other.url + "?key=hunter2hunter2"}
    edges = [{"from": "START", "to": ["near", "far"]}, {"from": ["near", "far"], "to": "judge"}]
    team = {"agents": agents, "edges": [*edges, {"from": "judge", "to": "END"}]}
    result = project.evaluate(program=team, prompt=None)
    other.close()
    assert (result.score, result.calls, len(other.requests)) == (1, 3 * result.rows, result.rows)
    assert result.answer_tokens * result.rows == pytest.approx(result.tokens)
    assert asked(endpoint.requests[-1]).endswith("From far:\nFar.")
    assert project.column("SELECT DISTINCT role FROM llm_calls WHERE model = 'big'") == ["far"]
    assert "hunter2" not in json.dumps(
        [burnish.export(project.path), project.column("SELECT spec FROM runs")]
    )


def test_of_branches_that_end_together_the_last_listed_answers(project, endpoint):
    endpoint.script = system
    agents = {name: {"prompt": name} for name in ("start", "log", "answerer")}
    edges = [{"from": "START", "to": "start"}, {"from": "start", "to": ["answerer", "log"]}]
    edges += [{"from": name, "to": "END"} for name in ("answerer", "log")]
    with burnish.load(project.task(program={"agents": agents, "edges": edges})) as agent:
        assert agent("Anything") == "answerer"


def test_an_agent_that_fails_fails_its_row_and_one_that_is_cut_off_is_heard(project, endpoint):
    def script(body):
        if system(body) == "Sort it.":
            return label_of(asked(body))
        too_long = refusal(400, "maximum context length")
        return too_long if "parcel" in asked(body) else completion(asked(body), "length")

    endpoint.script = script
    result = project.evaluate(program=PAIR)
    assert 0 < result.errors == round(result.rows * (1 - result.score))
    assert project.column("SELECT max(feedback) FROM evaluations")[0].startswith("first: HTTP 400")


def needs_both(body):
    """Half the rows need the first agent's prompt to be rewritten, and the rest the second's."""
    if is_rewrite(body):
        return "Check and pass it on." if "Pass it on" in asked(body) else "Check and sort it."
    if part_of(body) != "g1":
        return cast(body)
    careful, text = "Check" in system(body), asked(body)
    if "pass it on" in system(body).lower():
        return text if careful or not re.search("parcel|boots", text) else "Something."
    return label_of(text) if careful or not re.search("invoice|password", text) else "Unsure."


def small(method):
    return {"use": method, "with": {"gather" if method == "gwo" else "begin": {"rows": 12}}}


@pytest.mark.parametrize("method", ["gwo", "quasi_gan"])
def test_every_agent_is_tuned(project, endpoint, method):
    endpoint.script = needs_both
    result = project.run(program=PAIR, method=small(method), gate={"rows": 16}, budget=None)
    assert (result.baseline, result.score, result.promoted) == (0, 1, True)
    agents = burnish.export(project.path)["candidate"]["agents"]
    assert [agent["instruction"][:9] for agent in agents.values()] == ["Check and"] * 2


@pytest.mark.parametrize("method", ["gwo", "quasi_gan"])
def test_the_paper_presets_change_every_agent(project, endpoint, method):
    endpoint.script = needs_both
    project.run(program=PAIR, method={"use": method, "preset": "paper"})
    for name in PAIR["agents"]:
        sql = f"SELECT body->>'$.agents.{name}.instruction' FROM candidates"
        assert any(text.startswith("Check") for text in project.column(sql))


def test_a_champion_follows_its_team_as_that_changes(project, endpoint):
    assert project.run(budget={"calls": 150}).promoted
    endpoint.script = needs_both
    assert project.run(program=PAIR, method=small("quasi_gan"), budget=None).version == 2
    third = {"agents": PAIR["agents"] | {"third": {"prompt": "Check it."}}}
    third["edges"] = [
        *PAIR["edges"][:2],
        {"from": "second", "to": "third"},
        {"from": "third", "to": "END"},
    ]
    assert project.evaluate(program=third).score == 1
    assert list(burnish.export(project.path)["candidate"]["agents"]) == ["first", "second", "third"]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("math", "program: there is no team 'math'; did you mean 'maths'?"),
        ("nowhere.yaml", "nowhere.yaml: cannot be read"),
        ("readers", "agents.reader1.share: would divide the only column"),
        ({"use": "maths", "agents": {"coda": {}}}, "agents.coda: is not in the team; did you mean"),
        ({"agents": PAIR["agents"]}, "give either `use`, or both `agents` and `edges`"),
        (PAIR | {"edges": PAIR["edges"][:2]}, "program.agents.second: leads nowhere"),
        (PAIR | {"edges": [*PAIR["edges"], {"from": "second", "to": "first"}]}, "has no limit"),
        (PAIR | {"agents": {"first": {}, "second": {}}}, "agents.first.prompt: is missing"),
        (PAIR | {"agents": {"model": {"prompt": "x"}}}, "'model' cannot name an agent"),
        ({"use": "maths", "agents": {"coder": {"input": "{label}"}}}, "has no column 'label'"),
        ({"use": "maths", "agents": {"coder": {"in": "planer"}}}, "did you mean 'planner'?"),
        ({"use": "maths", "agents": {"coder": {"share": "6/5"}}}, "such as 2/5"),
        (
            PAIR
            | {
                "edges": [
                    *PAIR["edges"][:2],
                    {"from": "second", "switch": "second", "cases": {"ok": "END"}},
                ]
            },
            "add `otherwise`",
        ),
    ],
)
def test_a_faulty_team_is_refused_with_its_cause(project, program, message):
    for command in (burnish.check, burnish.load):
        with pytest.raises(burnish.BadInput, match=re.escape(message)):
            command(project.task(program=program))


def test_the_example_is_sound(project):
    assert burnish.check(ROOT / "examples/team").agents == ["reader", "router"]
