"""A run before it starts: loaded, checked and planned, with no model called."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from burnish.digest import digest
from burnish.errors import BadInput
from burnish.flows.results import Estimate
from burnish.graphs.graph import Graph
from burnish.graphs.load import load_methods
from burnish.nodes.gate import calls_per_score, plan_gate, unseen
from burnish.nodes.program import Pools
from burnish.storage.home import Home, new_run_id
from burnish.storage.query import Record, query
from burnish.storage.records import latest_version, read_pool
from burnish.tasks.candidate import Candidate, Demo
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row
from burnish.tasks.spec import Budget
from burnish.tasks.task import Task, load_task

DEFAULT_CALLS = 2000
FEW_ROWS = 30


@dataclass(frozen=True)
class Job:
    home: Home
    run_id: str
    kind: Literal["run", "eval"]
    task: Task
    options: dict[str, Any]
    """`overrides` of the task's keys, the `split` to score, and the `version` to start from."""

    @classmethod
    def new(
        cls,
        home: Home,
        path: Path,
        overrides: dict[str, Any],
        *,
        split: str | None = None,
        run_id: str | None = None,
    ) -> "Job":
        """With a `split`, the job only scores the champion."""
        task = load_task(path, overrides)
        latest = latest_version(home, task.spec.name)
        version = latest["version"] if latest else 0
        options = {"overrides": overrides, "split": split, "version": version}
        return cls(
            home, run_id or new_run_id(), "eval" if split else "run", task, options
        ).checked()

    @classmethod
    def resumed(cls, home: Home, run: Record) -> "Job":
        task = load_task(Path(run["task_file"]), run["options"]["overrides"])
        job = cls(home, run["run_id"], run["kind"], task, run["options"]).checked()
        changed = {
            part for part, value in job.fingerprint.items() if run["fingerprint"][part] != value
        }
        # A model that never answered, as when its name was misspelt, has left nothing to mix.
        sql = "SELECT DISTINCT role FROM llm_calls WHERE reply IS NOT NULL"
        answered = {row["role"] for row in query(home, sql, run_id=job.run_id)}
        if changed := changed - ({"model", "teacher"} - answered):
            raise BadInput(
                f"{task.document.path}: the {' and the '.join(sorted(changed))} changed since run "
                f"{job.run_id} began; undo that to resume it, or start anew with `burnish run`"
            )
        return job

    def checked(self) -> "Job":
        if self.kind == "run":
            _ = self.methods
        if not self.rows:
            fix = "add rows, or raise data.holdout"
            raise BadInput(f"{self.task.document.at('data')}: no row is held out; {fix}")
        return self

    @cached_property
    def methods(self) -> list[Graph]:
        return load_methods(self.task) if self.kind == "run" else []

    @cached_property
    def fingerprint(self) -> dict[str, str]:
        return self.task.fingerprint() | {"method": digest([m.fingerprint for m in self.methods])}

    @cached_property
    def champion(self) -> Candidate:
        if not (version := self.options["version"]):
            return self.task.seed_candidate
        sql = "SELECT body FROM versions WHERE task = ? AND version = ?"
        body = query(self.home, sql, [self.task.spec.name, version])[0]["body"]
        return Candidate.from_body(body | {"origin": f"version {version}"})

    @cached_property
    def pool(self) -> Pool:
        return Pool(Demo.of(row) for row in self.task.split.train if row.answers)

    @cached_property
    def pools(self) -> Pools:
        @cache
        def find(pool_id: str) -> Pool:
            if pool_id == self.pool.id:
                return self.pool
            if (pool := Pool(Demo(*pair) for pair in read_pool(self.home, pool_id))).id != pool_id:
                raise BadInput(f"{self.home.table('pools')}: the champion's pool is not all there")
            return pool

        return find

    @property
    def budget(self) -> Budget:
        given = self.task.spec.budget
        return Budget(calls=DEFAULT_CALLS) if given == Budget() and self.kind == "run" else given

    @cached_property
    def _gate(self) -> tuple[list[Row], int]:
        return plan_gate(self.task, self.budget, self.champion, self.pools)

    @property
    def gate_calls(self) -> int:
        return self._gate[1]

    @property
    def rows(self) -> list[Row]:
        """The rows on which the job ends."""
        split = self.task.split
        if self.kind == "run":
            return self._gate[0]
        if self.options["split"] == "test":
            return unseen(split.test, self.champion, self.pools)
        return sorted(split.train + split.test, key=lambda row: row.id)

    @cached_property
    def planned_calls(self) -> int:
        if self.kind == "eval":
            per_row = calls_per_score(self.task) + self.champion.agent.samples - 1
            return min(len(self.rows) * per_row, self.budget.calls or 2**63)
        budget, (tokens, dollars) = self.budget, self._per_call
        limits = ((budget.calls, 1), (budget.tokens, tokens), (budget.dollars, dollars))
        fitting = [max(1, int(limit / each)) for limit, each in limits if limit and each]
        return min(fitting, default=DEFAULT_CALLS + self.gate_calls)

    @cached_property
    def _per_call(self) -> tuple[float, float | None]:
        """Tokens and dollars, supposing eight demonstrations and a short reply."""
        spec, rows = self.task.spec, self.task.split.train
        row = fmean(len(row.input) + len("".join(row.answers[:1])) for row in rows) / 4 + 10
        read, written = len(spec.prompt) / 4 + row + min(8 * row, 3000), self.task.reply_limit / 8
        if price := spec.model.price:
            return read + written, (read * price.input + written * price.output) / 1e6
        return read + written, 0.0 if spec.model.local else None

    @property
    def notes(self) -> list[str]:
        notes = list(self.task.split.notes)
        if self.kind == "run" and len(self.rows) < FEW_ROWS:
            notes.append(
                f"With {len(self.rows)} rows, the gate can confirm only a very large gain."
            )
        return notes

    def estimate(self) -> Estimate:
        spec, split, calls = self.task.spec, self.task.split, self.planned_calls
        tokens, dollars = self._per_call
        return Estimate(
            task=spec.name,
            methods=[method.spec.name for method in self.methods],
            train_rows=len(split.train),
            test_rows=len(split.test),
            gate_rows=len(self.rows),
            calls=calls,
            tokens=round(calls * tokens),
            dollars=dollars and calls * dollars,
            example=split.train[0].input,
            notes=self.notes,
        )
