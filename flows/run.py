"""One attempt at a job, from wherever the last one stopped."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar, cast

from burnish.errors import BurnishError, Stopped
from burnish.flows.job import Job
from burnish.flows.results import Progress, Result, Watch, stored_result
from burnish.flows.stages import Stages
from burnish.models.calls import CallLog
from burnish.models.connect import connect
from burnish.storage.journal import Journal, now

Outcome = TypeVar("Outcome")
Around = Callable[[str, Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""Runs one named stage. Prefect makes each a task run."""


async def attempt(job: Job, watch: Watch, around: Around = lambda _, stage: stage()) -> Result:
    job.task.require_models()
    with Journal(job.home, job.run_id) as journal:
        earlier = journal.read("runs")
        if earlier and earlier[0]["status"] == "finished":
            return stored_result(job.kind, earlier[0]["result"])
        calls = CallLog(journal, job.budget)
        mark = partial(
            _mark, job, journal, calls, earlier[0]["started_at"].isoformat() if earlier else now()
        )
        mark("running")
        try:
            result = await _work(job, journal, calls, watch, around)
        except BaseException as error:
            reason = str(error) if isinstance(error, BurnishError) else repr(error)
            with suppress(Stopped):
                mark("stopped", error=reason if isinstance(error, Exception) else "interrupted")
            if isinstance(error, Stopped):
                error.run_id = job.run_id
            raise
        shown = ("baseline", "score", "p_value", "alpha", "promoted")
        mark("finished", result=asdict(result), **{k: getattr(result, k, None) for k in shown})
        for path in job.home.checkpoint(job.run_id).parent.glob(f"{job.run_id}.*"):
            path.unlink()
    return stored_result(job.kind, asdict(result))


def _mark(
    job: Job, journal: Journal, calls: CallLog, started_at: str, status: str, **columns: Any
) -> None:
    spec, revision = job.task.spec, journal.count("runs")
    journal.add(
        "runs",
        f"{job.run_id}.{revision}",
        revision=revision,
        task=spec.name,
        kind=job.kind,
        method=", ".join(method.spec.name for method in job.methods) or None,
        model=spec.model.label,
        status=status,
        started_at=started_at,
        champion_id=job.champion.id,
        task_file=str(job.task.document.path.absolute()),
        options=job.options,
        spec=spec.model_dump(mode="json", by_alias=True),
        fingerprint=job.fingerprint,
        **asdict(calls.total) | columns,
    )
    journal.sync()


async def _work(job: Job, journal: Journal, calls: CallLog, watch: Watch, around: Around) -> Result:
    watch(Progress(job.run_id, "starting"))
    async with connect(job.task, calls) as (model, teacher):
        calls.ledger.restart_clock(calls.minutes_before)
        stages = Stages(job, journal, calls, model, teacher)

        async def watched(name: str, stage: Callable[[], Awaitable[Outcome]]) -> Outcome:
            ticker = asyncio.create_task(_tick(stages, name, watch))
            try:
                return cast("Outcome", await around(name, stage))
            finally:
                ticker.cancel()

        if job.kind == "eval":
            return await watched("eval", stages.evaluate)
        winner = job.champion
        for index, method in enumerate(job.methods):
            winner = await watched(method.spec.name, partial(stages.search, index, winner))
        return await watched("gate", partial(stages.gate, winner))


async def _tick(stages: Stages, stage: str, watch: Watch) -> None:
    """Time left is an upper estimate while a search runs, since it may stop early."""
    job, calls, ledger = stages.job, stages.calls, stages.calls.ledger
    began, before = time.monotonic(), calls.total.calls
    end = min(job.planned_calls, before + job.gate_calls if stage == "gate" else job.planned_calls)
    while True:
        done, latest = calls.total.calls - before, stages.recorder.latest
        used = [ledger.used(unit) / limit for unit, limit in ledger.limits.items()]
        left = (time.monotonic() - began) / done * max(end - before - done, 0) if done else None
        if left and "minutes" in ledger.limits:
            left = min(left, max(0, 60 * (ledger.limits["minutes"] - ledger.used("minutes"))))
        watch(
            Progress(
                job.run_id,
                stage,
                round=int(latest["round"]) if "round" in latest and stage != "gate" else None,
                best=latest.get("best"),
                calls=calls.total.calls,
                tokens=calls.total.tokens,
                used=max(used, default=calls.total.calls / job.planned_calls),
                seconds_left=left,
            )
        )
        await asyncio.sleep(0.25)
