"""One attempt at a job, from wherever the last one stopped."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar, cast

from burnish.errors import INTERRUPTED, BurnishError, Stopped
from burnish.flows.job import Job
from burnish.flows.results import Progress, Result, Watch, stored_result
from burnish.flows.stages import Stages
from burnish.flows.status import mark, outcome, revise
from burnish.flows.sweep import settle
from burnish.models.calls import CallLog
from burnish.models.connect import connect
from burnish.storage.journal import Journal
from burnish.storage.query import query

Outcome = TypeVar("Outcome")
Around = Callable[[str, Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""Runs one named stage. Prefect makes each a task run."""


async def attempt(job: Job, watch: Watch, around: Around = lambda _, stage: stage()) -> Result:
    job.task.require_models()
    with Journal(job.home, job.run_id) as journal:
        if not journal.read("runs", "status", "status = 'finished'"):
            await _finish(job, journal, watch, around)
    if job.options.sweep:
        settle(job.home, job.options.sweep)
    (run,) = query(job.home, "SELECT result FROM runs", runs=[job.run_id])
    return stored_result(job.kind, run["result"])


async def _finish(job: Job, journal: Journal, watch: Watch, around: Around) -> None:
    calls = CallLog(journal, job.budget)
    mark(job, journal, "running", **asdict(calls.total))
    try:
        result = await _work(job, journal, calls, watch, around)
    except BaseException as error:
        reason = str(error) if isinstance(error, BurnishError) else repr(error)
        reason = reason if isinstance(error, Exception) else INTERRUPTED
        with suppress(Stopped):
            revise(journal, status="stopped", error=reason, **asdict(calls.total))
        if isinstance(error, Stopped):
            error.run_id = job.run_id
        raise
    revise(journal, status="finished", **asdict(calls.total), **outcome(result))
    for path in job.home.checkpoint(job.run_id).parent.glob(f"{job.run_id}.*"):
        path.unlink()


async def _work(job: Job, journal: Journal, calls: CallLog, watch: Watch, around: Around) -> Result:
    watch(Progress(job.run_id, "starting"))
    async with connect(job.task, calls) as clients:
        stages = Stages(job, journal, calls, clients)
        calls.ledger.restart_clock(calls.minutes_before)

        async def watched(name: str, stage: Callable[[], Awaitable[Outcome]]) -> Outcome:
            ticker = asyncio.create_task(_tick(stages, name, watch))
            try:
                return cast("Outcome", await around(name, stage))
            finally:
                ticker.cancel()

        if stages.needs_survey:
            await watched("survey", stages.survey)
        if job.kind != "run":
            return await watched(job.kind, stages.answer)
        winner = stages.job.champion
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
