"""Record what nodes see and do, so that they need know nothing of storage."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from burnish.digest import digest
from burnish.models.calls import CallLog, caller
from burnish.nodes.scoring import Score
from burnish.storage.journal import Journal, now
from burnish.storage.pools import save_pool
from burnish.tasks.candidate import Candidate
from burnish.tasks.policy import Policy
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row
from burnish.tasks.task import Task


class Recorder:
    def __init__(self, journal: Journal, calls: CallLog, task: Task, pool: Pool) -> None:
        self._journal, self._calls, self._metric = journal, calls, task.spec.metric
        self._unsaved: Pool | None = pool
        self._rows = {row.id: row for row in task.split.train}
        self._candidates = {
            stored["candidate_id"]: Candidate.from_body(stored["body"])
            for stored in journal.read("candidates", "candidate_id, body")
        }
        self.latest: dict[str, float] = {}
        """The last value of each metric."""

    def freeze(self, value: Any) -> Any:
        """As JSON, with ids in place of candidates and rows, which keeps checkpoints small."""
        match value:
            case str() | int() | float() | None:
                return value
            case Candidate():
                return {"candidate_id": self.candidate(value)}
            case Row() if value.id in self._rows:
                return {"row_id": value.id}
            case dict():
                return {str(key): self.freeze(item) for key, item in value.items()}
            case list() | tuple():
                return [self.freeze(item) for item in value]
            case BaseModel():
                return self.freeze(dict(value))
            case _ if is_dataclass(value):
                return {f.name: self.freeze(getattr(value, f.name)) for f in fields(value)}
            case _ if hasattr(value, "tolist"):
                return value.tolist()
        return to_jsonable_python(value)

    def thaw(self, value: Any) -> Any:
        match value:
            case {"candidate_id": str(key)} if len(value) == 1 and key in self._candidates:
                return self._candidates[key]
            case {"row_id": str(key)} if len(value) == 1 and key in self._rows:
                return self._rows[key]
            case dict():
                return {key: self.thaw(item) for key, item in value.items()}
            case list():
                return [self.thaw(item) for item in value]
        return value

    def candidate(self, candidate: Candidate) -> str:
        if candidate.id not in self._candidates:
            pools = {agent.pool for agent in candidate.agents.values() if agent.pool}
            if self._unsaved and pools and self._unsaved.id in pools:
                save_pool(self._journal, self._unsaved.id, self._unsaved.records)
                self._unsaved = None
            if candidate.policy:
                self._policy(candidate.id, candidate.policy)
            self._add(
                "candidates",
                candidate.id,
                candidate_id=candidate.id,
                origin=candidate.origin,
                parents=[parent for parent in candidate.parents if parent != candidate.id],
                body=candidate.body,
            )
            self._candidates[candidate.id] = candidate.at("")
        return candidate.id

    def _policy(self, candidate_id: str, policy: Policy) -> None:
        for row in policy.table():
            self._add("policies", (candidate_id, row), candidate_id=candidate_id, **row)

    def evaluation(self, score: Score) -> None:
        answer, row = score.answer, score.answer.row
        self._add(
            "evaluations",
            (answer.candidate.id, row.id),
            candidate_id=self.candidate(answer.candidate),
            row_id=row.id,
            split="train" if row.id in self._rows else "test",
            metric=self._metric,
            input=row.input,
            gold=row.answers,
            reply=None if answer.reply.error else answer.reply.text,
            extracted=score.mark.extracted,
            score=score.mark.score,
            status=score.status,
            feedback=score.mark.feedback or None,
            tokens=answer.reply.tokens,
        )
        if outcome := answer.reply.outcome:
            names = {"candidate_id": answer.candidate.id, "row_id": row.id}
            self._add("episodes", names, **names, **vars(outcome))
        for n, turn in enumerate(answer.reply.turns, 1):
            mail = turn.message
            self._add(
                "messages",
                (answer.candidate.id, row.id, n),
                candidate_id=answer.candidate.id,
                row_id=row.id,
                turn=n,
                sender=mail and mail.sender,
                receiver=turn.agent,
                task_type=mail and mail.type,
                format=mail and mail.format,
                message=mail and mail.text,
                sent=mail and (mail.sent or mail.text),
                reply=turn.output,
            )

    def report(self, graph: str, **values: float) -> None:
        self.latest |= values
        cost = {"calls": self._calls.total.calls, "tokens": self._calls.total.tokens}
        for name, value in values.items():
            self._add(
                "metrics", (caller.get(), name, value), graph=graph, name=name, value=value, **cost
            )

    def finished(self, path: str) -> Any:
        """The frozen outputs of the node run at this path, or None if it has not finished."""
        found = self._journal.read("node_runs", "outputs", f"id = '{self._id(path)}'")
        return found[0]["outputs"] if found else None

    @contextmanager
    def node_run(self, path: str, node: str, **columns: Any) -> Iterator[dict[str, Any]]:
        """Yields a dict to fill with frozen outputs. It is on disk before any checkpoint of it."""
        outputs: dict[str, Any] = {}
        started_at, started = now(), time.monotonic()
        token = caller.set((self._id(path), node))
        try:
            yield outputs
        finally:
            caller.reset(token)
        columns |= {"started_at": started_at, "seconds": time.monotonic() - started}
        self._add("node_runs", path, path=path, node=node, outputs=outputs, **columns)
        self._journal.sync()

    def _id(self, identity: object) -> str:
        return digest(self._journal.run_id, identity)

    def _add(self, table: str, identity: object, /, **values: Any) -> None:
        self._journal.add(table, self._id(identity), **values)
