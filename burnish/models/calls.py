"""The run's record of model calls: what was paid for, and what can be replayed."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from burnish.envs.interface import Outcome
from burnish.models.budget import Cost, Ledger
from burnish.storage.journal import Journal
from burnish.tasks.spec import Budget
from burnish.tasks.transcript import Turn

caller: ContextVar[tuple[str | None, str | None]] = ContextVar("caller", default=(None, None))
"""The id and the node's name of the node run that is making calls."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    truncated: bool = False
    tokens: int = 0
    error: str | None = None
    """Why the endpoint will not answer this one request, such as its length."""
    tool_calls: tuple[dict[str, Any], ...] = ()
    turns: tuple[Turn, ...] = ()
    """How a program of several agents, or one with a policy, came to this answer."""
    outcome: Outcome | None = None
    """Of an episode, whose actions are the text."""

    def last_turn(self, agent: str) -> Turn | None:
        return next((turn for turn in reversed(self.turns) if turn.agent == agent), None)


meter: ContextVar[dict[str, Reply] | None] = ContextVar("meter", default=None)


@contextmanager
def metered() -> Iterator[dict[str, Reply]]:
    """Collects each different reply that the work inside uses, whether paid for or replayed."""
    token = meter.set(replies := dict[str, Reply]())
    try:
        yield replies
    finally:
        meter.reset(token)


class CallLog:
    """A hold is written before a request leaves, and its row once the outcome is known.

    A hold with no row was lost to a kill. It may have been billed, so the budget counts it.
    With no journal, nothing is written.
    """

    def __init__(self, journal: Journal | None, budget: Budget) -> None:
        self._journal = journal
        self.replies: dict[str, Reply] = {}
        self.refused: dict[str, set[str]] = defaultdict(set)
        """For each role, the settings that its endpoint does not accept."""
        self.answered: set[str] = set()
        """The roles that have had a reply."""
        self.total = Cost()
        self.estimated = 0
        read = journal.read if journal else lambda *_: []
        rows = read("llm_calls", "* EXCLUDE (request, reasoning, recorded_at)")
        for row in rows:
            self._take(row)
        holds = read("holds", "id, calls, tokens, dollars, minutes")
        settled = {row["id"] for row in rows}
        lost = (
            Cost(h["calls"], h["tokens"], h["dollars"]) for h in holds if h["id"] not in settled
        )
        self.ledger, self.minutes_before = Ledger(budget, sum(lost, self.total)), 0.0
        for hold in sorted(holds, key=lambda hold: hold["minutes"]):
            self._pass_time(hold["minutes"], hold["calls"])

    async def open(self, most: Cost) -> str:
        await self.ledger.hold(most)
        return self._hold(most)

    def cancel(self, most: Cost) -> None:
        """The request never reached a server."""
        self._hold(-most)
        self.ledger.settle(most, Cost())

    def note_time(self) -> None:
        """So that a resumed run counts the minutes of work that made no call."""
        self._hold(Cost())

    def close(self, call_id: str, most: Cost, **row: Any) -> None:
        node_run_id, node = caller.get()
        if self._journal:
            self._journal.add("llm_calls", call_id, node_run_id=node_run_id, node=node, **row)
        self.ledger.settle(most, self._take(row))

    def _hold(self, most: Cost) -> str:
        if not (journal := self._journal):
            return ""
        call_id = f"{journal.run_id}.{journal.attempt}.{journal.count('holds')}"
        journal.add("holds", call_id, **vars(most), minutes=(now := self.ledger.used("minutes")))
        self._pass_time(now, most.calls)
        return call_id

    def _pass_time(self, minutes: float, calls: int) -> None:
        if not calls:
            self.ledger.minutes_without_calls += minutes - self.minutes_before
        self.minutes_before = minutes

    def _take(self, row: dict[str, Any]) -> Cost:
        cost = Cost(1, row["prompt_tokens"] + row["completion_tokens"], row["dollars"])
        self.total += cost
        if row["status"] in ("ok", "truncated", "tool_calls"):
            reply = Reply(row["reply"], row["status"] == "truncated", cost.tokens)
            if row["status"] == "tool_calls":
                whole = json.loads(reply.text)
                reply = replace(reply, text=whole["content"], tool_calls=(*whole["tool_calls"],))
            self.replies[row["key"]] = reply
            self.answered.add(row["role"])
            self.estimated += row["tokens_estimated"]
        elif row["status"] == "rejected":
            self.replies[row["key"]] = Reply(error=row["error"])
        elif setting := row["refused_setting"]:
            self.refused[row["role"]].add(setting)
        return cost
