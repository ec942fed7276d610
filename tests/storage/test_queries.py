"""The queries and the columns in the docs, and the other ways to reach the views."""

import re

import duckdb

import burnish
from burnish.storage.schema import TABLES
from tests.project import ROOT
from tests.scripted import learner, refusal
from tests.tiny import in_corridor


def test_the_ten_queries_answer_their_questions(project, endpoint):
    first = project.run(model={"price": {"input": 1, "output": 2}})
    failures = [refusal(503, "down")]
    endpoint.script = lambda body: failures.pop() if failures else learner(body)
    second = project.run()
    burnish.rollback(project.path)
    burnish.rollback(project.path, 1)
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/queries.md").read_text(), re.S)
    cost, calls, scores, failing, confused, seen, changed, rows, kinds, health = map(
        burnish.sql, queries
    )
    assert sum(night["calls"] for night in cost) == len(endpoint.requests)
    assert sum(night["tokens"] for night in cost) == first.tokens + second.tokens
    assert sum(node["calls"] for node in calls) == second.calls
    assert [run["champion"] for run in scores] == [first.baseline, first.score]
    assert failing[0]["score"] < failing[-1]["score"] < 1
    assert {row["extracted"] for row in confused} == {None}  # The script never gives a wrong label.
    assert [run["visit"] for run in seen] == list(range(1, len(seen) + 1))
    assert seen[-1]["outputs"]["status"] == "done"
    assert (changed[0]["instruction"], changed[-1]["reason"]) == (first.instruction, "rollback")
    assert changed[1]["instruction_before"] == first.instruction
    assert [row["change"] for row in rows if row["version"] == 1] == ["fixed"] * first.fixed
    assert next(kind["score"] for kind in kinds if kind["origin"] == "the task's prompt") == 0
    assert sum(day["failed"] for day in health) == 1


def test_every_column_is_documented():
    sections = dict(
        re.findall(r"### `(\w+)`(.*?)(?=\n##)", (ROOT / "docs/history.md").read_text(), re.S)
    )
    for table, columns in TABLES.items():
        own = columns.keys() - {"id", "run_id", "recorded_at"}
        assert own <= set(re.findall(r"`(\w+)`", sections[table])), table


def test_any_duckdb_opens_the_same_views(project):
    project.run()
    project.run(method="fixed_format")
    burnish.evaluate(in_corridor(project, name="corridor"))
    shell = duckdb.connect().execute(project.command("views").stdout)
    for table in TABLES:
        sql = f"SELECT id FROM {table} ORDER BY id"
        expected = [(value,) for value in project.column(sql)]
        assert expected
        assert shell.sql(sql).fetchall() == burnish.connect().sql(sql).fetchall() == expected
