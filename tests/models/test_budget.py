import asyncio
import time
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.errors import BudgetSpent
from burnish.models.budget import Cost, Ledger
from burnish.tasks.spec import Budget
from tests.scripted import learner, refusal

requests = st.lists(st.tuples(st.integers(1, 50), st.floats(0, 1), st.integers(0, 5)), max_size=40)


@given(requests, st.integers(1, 20), st.integers(1, 400))
def test_no_order_of_requests_overspends(requests, calls, tokens):
    async def spend():
        ledger = Ledger(Budget(calls=calls, tokens=tokens), Cost())

        async def send(most, share, pauses):
            with suppress(BudgetSpent):
                await ledger.hold(Cost(1, most))
                for _ in range(pauses):
                    await asyncio.sleep(0)
                ledger.settle(Cost(1, most), Cost(1, int(most * share)))

        await asyncio.gather(*(send(*request) for request in requests))
        return ledger.spent

    spent = asyncio.run(spend())
    assert spent.calls <= calls
    assert spent.tokens <= tokens
    if sum(most for most, _, _ in requests) <= tokens:
        assert spent.calls == min(calls, len(requests))


def test_a_cap_on_calls_counts_retries_and_leaves_room_for_the_gate(project, endpoint):
    seen = count()
    endpoint.script = lambda body: refusal(503, "busy") if next(seen) in (2, 5) else learner(body)
    result = project.run(budget={"calls": 50}, model={"concurrency": 8})
    assert result.calls == len(endpoint.requests) <= 50
    assert (result.status, result.rows) == ("finished", 11)


@pytest.mark.parametrize(("unit", "limit"), [("tokens", 12_000), ("dollars", 0.012)])
def test_a_cap_on_tokens_or_dollars_holds_and_the_gate_runs(project, unit, limit):
    model = {"price": {"input": 1, "output": 1}, "max_tokens": 16}
    result = project.run(budget={unit: limit}, model=model)
    assert limit / 3 < getattr(result, unit) <= limit
    assert (result.rows, result.promoted) == (29, True)


def test_a_cap_on_minutes_ends_the_run(project, endpoint):
    endpoint.script = lambda body: time.sleep(0.5) or learner(body)
    result = project.run(budget={"minutes": 0.1})
    assert result.status == "finished"
    assert result.calls <= 4 * (6 / 0.5 + 1)


def test_chained_methods_share_one_budget_and_one_gate(project, endpoint):
    project.run(method=["gwo", "gwo"], budget={"calls": 300})
    assert len(endpoint.requests) <= 300
    stages = project.column("SELECT node FROM node_runs WHERE graph = 'run' ORDER BY started_at")
    assert stages == ["gwo", "gwo", "gate"]
    per_stage = "SELECT count(*) FROM llm_calls c JOIN node_runs n ON n.id = c.node_run_id"
    assert project.column(f"{per_stage} WHERE path LIKE 'gwo.2/%'")[0] > 0
