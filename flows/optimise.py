"""The Prefect flow. Its retries resume the same run, so no call is paid for twice."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")

import prefect
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.settings import get_current_settings

from burnish.errors import Stopped
from burnish.flows.job import Job
from burnish.flows.results import Progress, Result, RunResult, Watch
from burnish.flows.run import attempt
from burnish.storage.home import Home
from burnish.storage.query import query

RETRY_SECONDS = 60.0
PROBE_SECONDS = 3.0

log = logging.getLogger("burnish")


@prefect.flow(name="burnish", persist_result=False)
async def optimise(
    task: str,
    home: str | None = None,
    overrides: dict[str, Any] | None = None,
    retries: int = 3,
    retry_seconds: float = RETRY_SECONDS,
) -> dict[str, Any]:
    """Optimise a task and gate the winner. `overrides` replace keys of the task file."""
    history = Home(home)
    # Named after the flow run, so that running it again, from the UI too, resumes it.
    run_id = f"flow-{str(flow_run.id).replace('-', '')[-16:]}"
    if earlier := query(history, "FROM runs", run_id=run_id):
        job = Job.resumed(history, earlier[0])
    else:
        job = Job.new(history, Path(task), overrides or {}, run_id=run_id)
    return asdict(await _attempts(job, lambda _: None, retries, retry_seconds))


async def report(job: Job, watch: Watch) -> Result:
    """Show a command's run in Prefect. Someone is waiting, so an outage stops it at once."""

    @prefect.flow(name="burnish", flow_run_name=_title(job), persist_result=False)
    async def reported() -> Result:
        return await _attempts(job, watch, 0, 0)

    return await reported()


async def server_answers() -> bool:
    """Without a server, Prefect would start a temporary one, which takes many seconds."""
    if not get_current_settings().api.url:
        return False
    try:
        async with asyncio.timeout(PROBE_SECONDS), prefect.get_client() as client:
            if await client.api_healthcheck() is None:
                return True
    except Exception:
        log.debug("Prefect's health check failed", exc_info=True)
    log.warning("The configured Prefect server does not answer; this run goes on without it.")
    return False


def _title(job: Job) -> str:
    name = f"{job.task.spec.name} {job.run_id}"
    return name.replace("{", "{{").replace("}", "}}")


async def _attempts(job: Job, watch: Watch, retries: int, seconds: float) -> Result:
    logger, shown = prefect.get_run_logger(), set[object]()

    def watch_and_log(progress: Progress) -> None:
        watch(progress)
        if (progress.stage, progress.round) not in shown:
            shown.add((progress.stage, progress.round))
            logger.info("%s", progress)

    @prefect.task(
        name="attempt",
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=retries,
        retry_delay_seconds=[seconds * 2**n for n in range(retries)] or None,
        retry_condition_fn=_may_pass,
    )
    async def one() -> Result:
        return await attempt(job, watch_and_log, _as_task)

    result = await one()
    if isinstance(result, RunResult):
        logger.info("%s", result.verdict)
    return result


async def _as_task(name: str, stage: Callable[[], Awaitable[Any]]) -> Any:
    @prefect.task(name=name, cache_policy=NO_CACHE, persist_result=False)
    async def run() -> Any:
        return await stage()

    return await run()


def _may_pass(task: Any, task_run: Any, state: Any) -> bool:
    return isinstance(state.data, Stopped) and state.data.transient
