import json
import signal
from collections import Counter

import pytest

import burnish
from burnish.nodes.optimacs.strategies import ALL
from tests.nodes.optimacs.post_office import MONEY, TEAM, office, part_of
from tests.project import tickets
from tests.scripted import asked, completion

FEW = {"formats": ["table", "list", "ask_brief"]}


def optimacs(preset=None, **begin):
    return {"use": "optimacs", "preset": preset, "with": {"begin": FEW | begin}}


def by_type(text):
    return "table" if any(word in text for word in MONEY) else "list"


def steps(project):
    sql = """SELECT unnest(outputs->'$.episodes[*].steps[#-1]') FROM node_runs
             WHERE node = 'select'"""
    return project.column(sql)


def test_a_team_learns_the_format_that_its_receiver_needs(project, endpoint):
    endpoint.script = office()
    result = project.run(program=TEAM, method=optimacs(), budget={"calls": 900})
    assert (result.baseline, result.score, result.promoted) == (0, 1, True)
    assert "messages as table" in result.winner
    nodes = set(project.column("SELECT node FROM node_runs WHERE graph = 'optimacs'"))
    assert nodes >= {"classify", "select", "format", "send"}
    sql = """SELECT DISTINCT receiver, format FROM policies
             WHERE chosen AND candidate_id = ? ORDER BY ALL"""
    chosen = [tuple(row.values()) for row in burnish.sql(sql, [result.candidate_id])]
    assert chosen == [("reader", "plain"), ("router", "table")]

    # Exported, it needs no history. No type makes a difference, so nothing is classified.
    project.command("export", project.path, "--out", "agent.json")
    endpoint.requests.clear()
    with burnish.load("agent.json") as agent:
        assert agent("my invoice") == "billing"
    assert list(map(part_of, endpoint.requests)) == ["reader", "rewrite", "answer"]
    page = burnish.write_report(result.run_id).read_text()
    assert ("Message formats" in page, 'class="chosen"' in page) == (True, True)


@pytest.mark.parametrize("preset", [None, "paper"])
def test_a_single_agent_gets_a_format_for_each_type_and_pays_for_it(project, endpoint, preset):
    endpoint.script = office(by_type)
    result = project.run(method=optimacs(preset, episodes=60), budget={"calls": 1500})
    assert (result.score, result.promoted) == (1, True)
    tried = {name for step in steps(project) for name in step["strategies"]}
    assert (tried == set(ALL), len(ALL)) == (bool(preset), 14)
    endpoint.requests.clear()
    scored = burnish.evaluate(project.path)
    assert Counter(map(part_of, endpoint.requests)) == dict.fromkeys(
        ("classify", "rewrite", "answer"), scored.rows
    )
    assert scored.answer_tokens * scored.rows == pytest.approx(scored.tokens)
    sent = burnish.sql(
        "SELECT DISTINCT task_type, format FROM messages WHERE run_id = ?", [scored.run_id]
    )
    assert {tuple(row.values()) for row in sent} == {("money", "table"), ("goods", "list")}


def test_where_formats_do_not_help_the_champion_stays_and_no_test_is_spent(project, endpoint):
    endpoint.script = office(lambda text: None)
    result = project.run(program=TEAM, method=optimacs())
    assert (result.score, result.promoted, result.alpha) == (1, False, 0)
    assert "Message formats" in burnish.write_report().read_text()


def test_types_and_formats_grow_in_the_first_fifth_and_then_freeze(project, endpoint):
    script, names = office(), iter(range(1000))

    def inventive(body):
        if part_of(body).startswith("name"):
            return script(body).replace('": "', f'": "x{next(names)} ', 1)
        return (
            script(body).replace('"goods"', '"new"')
            if '"new"' in json.dumps(body)
            else script(body)
        )

    endpoint.script = inventive
    project.run(program=TEAM, method=optimacs("paper", episodes=80), budget={"calls": 3000})
    sql = """SELECT len(json_keys(outputs->'$.policy.types')) AS types,
                    len(json_keys(outputs->'$.policy.formats')) AS formats
             FROM node_runs WHERE node IN ('begin', 'learn') ORDER BY started_at"""
    first, *rounds = burnish.sql(sql)
    assert len(rounds) == 10
    assert all(first[key] < rounds[1][key] for key in first)
    assert rounds[1:] == [rounds[1]] * 9
    chances = [step["probability"] for step in steps(project)]
    assert len(chances) == 160
    assert all(0 < chance < 1 for chance in chances)


def test_the_probabilities_that_a_run_stores_are_those_of_its_draws(project, endpoint):
    endpoint.script = office()
    project.rows(tickets(60))
    project.run(program=TEAM, method=optimacs("frozen", episodes=400), budget={"calls": 9000})
    drawn, weighted = steps(project), Counter()
    for step in drawn:
        weighted[step["format"]] += 1 / step["probability"] / len(drawn)
    assert list(weighted.values()) == pytest.approx([1] * 5, abs=0.35)


def test_a_drafted_type_that_retells_a_row_is_refused(project, endpoint):
    script = office()

    def retelling(body):
        words = asked(body).partition("Message:\n")[2].split()
        told = {"kind_of_task": words[3], "skill_that_it_needs": "care"} if words[3:] else {}
        return json.dumps(told) if part_of(body) == "name type" else script(body)

    endpoint.script = retelling
    project.run(method=optimacs())
    assert set(project.column("SELECT task_type FROM policies")) == {"general"}


@pytest.mark.parametrize("method", ["autoform", optimacs("no_learning")])
def test_baselines_leave_the_choice_to_the_model(project, endpoint, method):
    endpoint.script = office()
    result = project.run(program=TEAM, method=method)
    assert "formats chosen by the model" in result.winner
    gate = project.column("SELECT request FROM llm_calls WHERE node = 'gate'")
    assert "choose" in map(part_of, gate)


def test_the_best_fixed_format_wins_its_race(project, endpoint):
    endpoint.script = office(lambda text: "JSON")
    result = project.run(method="fixed_format")
    assert (result.winner, result.score) == ("instruction only; messages as json", 1)


def test_a_format_that_only_asks_costs_no_call(project, endpoint):
    project.run(method={"use": "fixed_format", "with": {"fix": {"formats": ["ask_list"]}}})
    assert {part_of(body) for body in endpoint.requests} == {"answer"}
    assert any(asked(body).endswith("list of short steps.") for body in endpoint.requests)


def test_a_rewrite_that_is_cut_off_is_not_sent(project, endpoint):
    script = office(lambda text: None)
    endpoint.script = lambda b: completion("{", "length") if part_of(b) == "rewrite" else script(b)
    result = project.run(method={"use": "fixed_format", "with": {"fix": {"formats": ["json"]}}})
    assert (result.score, result.answer_tokens) == (1, pytest.approx(result.baseline_tokens + 12))


def test_a_killed_run_resumes_to_the_same_policy_without_paying_again(project, endpoint):
    endpoint.script = script = office()
    project.task(program=TEAM, method=optimacs(episodes=40), budget={"calls": 3000})
    unbroken, sent = burnish.run(project.path, home="unbroken"), len(endpoint.requests)
    process = project.start("run", project.path)

    def killing(body):
        if len(endpoint.requests) == sent + 290:
            process.send_signal(signal.SIGKILL)
        return script(body)

    endpoint.script = killing
    process.communicate()
    assert project.column("SELECT count(*) > 0 FROM node_runs WHERE node = 'send'") == [True]
    assert project.column("SELECT status FROM runs") == ["stopped"]
    resumed = burnish.resume()
    assert (resumed.candidate_id, resumed.calls) == (unbroken.candidate_id, unbroken.calls)
    assert len(endpoint.requests) <= 2 * sent + 4


@pytest.mark.parametrize("calls", [12, 40, 150])
def test_a_small_budget_holds(project, endpoint, calls):
    endpoint.script = office()
    assert (
        project.run(program=TEAM, method="optimacs", budget={"calls": calls}).status == "finished"
    )
    assert len(endpoint.requests) <= calls
