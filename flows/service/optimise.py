"""The Prefect flow. Its retries resume the same run, so no call is paid for twice."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import prefect
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import PrefectConsoleHandler
from prefect.runtime import flow_run
from prefect.states import Completed

from burnish.errors import Stopped
from burnish.flows.job import Job
from burnish.flows.results import Progress, Result, Watch
from burnish.flows.run import Crew, HandOver, attempt
from burnish.flows.service.artifacts import live_progress, publish
from burnish.flows.service.gpu import GpuStep
from burnish.report.facts import headline
from burnish.storage.home import Home, new_run_id
from burnish.storage.query import query
from burnish.storage.runs import find_run

FLOW = "burnish"
_SWEPT = ("seed", "model.name", "model.local")

log = logging.getLogger("burnish")


@prefect.flow(name=FLOW, persist_result=False)
async def optimise(
    task: str,
    home: str | None = None,
    overrides: dict[str, Any] | None = None,
    run_id: str | None = None,
    retries: int = 6,
    retry_seconds: float = 60,
) -> Any:
    """Optimise a task and gate the winner.

    Args:
        task: The task file.
        home: The history folder.
        overrides: Values in place of keys of the task file.
        run_id: A stopped or queued run to go on with, in place of a new one.
        retries: How often to go on after an outage of the endpoint.
        retry_seconds: The first wait. Each later one is twice as long.
    """
    history = Home(home)
    async with _alive(history):
        # A run's id ends as its flow run's does, so running that again, from the UI too, resumes.
        ending = str(flow_run.id)[-12:]
        if run_id or query(history, "FROM runs WHERE ends_with(run_id, ?)", [ending]):
            job = Job.resumed(history, find_run(history, run_id or ending))
        else:
            job = Job.new(history, Path(task), overrides or {}, run_id=new_run_id(ending))
        result = await _attempts(job, lambda _: None, retries, retry_seconds)
    return Completed(message=headline(vars(result)), data=asdict(result))


async def report(job: Job, watch: Watch) -> Result:
    """Show a command's run in Prefect. Someone is waiting, so an outage stops it at once."""

    @prefect.flow(name=FLOW, persist_result=False)
    async def reported(task: str, run_id: str) -> Any:
        log.info("In Prefect: %s", flow_run.ui_url)
        async with _alive(job.home):
            result = await _attempts(job, watch, 0, 0)
        return Completed(message=headline(vars(result)), data=result)

    with _quiet_console():
        state = await reported(str(job.task.document.path), job.run_id, return_state=True)
    result: Result = await state.aresult()
    return result


def parameters_of(job: Job) -> dict[str, str]:
    return {"task": str(job.task.document.path.absolute()), "home": str(job.home.path)}


def title(job: Job) -> str:
    swept = [f"{key} {value}" for key, value in job.options.overrides.items() if key in _SWEPT]
    return " · ".join([job.task.spec.name, job.method, *swept, job.run_id])


@contextmanager
def _quiet_console() -> Iterator[None]:
    """The command shows its own progress and errors. Prefect's logs still reach the server."""
    consoles = {h: h.level for h in logging.root.handlers if isinstance(h, PrefectConsoleHandler)}
    for console in consoles:
        console.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for console, level in consoles.items():
            console.setLevel(level)


@asynccontextmanager
async def _alive(home: Home) -> AsyncIterator[None]:
    """Recovery finds a flow run's history in its parameters, and knows by the lock if it lives."""
    home.create()
    with home.lock("flow", str(flow_run.id)):
        await _update(parameters=flow_run.parameters | {"home": str(home.path)})
        yield


async def _update(**fields: Any) -> None:
    async with prefect.get_client() as client:
        await client.update_flow_run(flow_run.id, **fields)


async def _attempts(job: Job, watch: Watch, retries: int, seconds: float) -> Result:
    """Prefect's own retries of a flow cannot tell an outage from a wrong key."""
    await _update(name=title(job))
    gpu = GpuStep(job)
    async with live_progress(watch) as watch_both:
        for retry in count():
            try:
                result = await _attempt(job, watch_both, gpu)
                break
            except Stopped as error:
                if not error.transient or retry >= retries:
                    raise
                wait = seconds * 2**retry
                prefect.get_run_logger().warning("%s. Going on in %g s.", error, wait)
                await asyncio.sleep(wait)
    await publish(job)
    return result


async def _attempt(job: Job, watch: Watch, gpu: GpuStep) -> Result:
    await gpu.wait()  # It may have outlived the process that started it.
    while True:
        try:
            return await attempt(job, watch, Crew(_as_task, gpu.elsewhere))
        except HandOver:
            watch(Progress(job.run_id, "training on the gpu queue"))
            await _as_task("gpu", gpu.run)


async def _as_task(name: str, stage: Callable[[], Awaitable[Any]]) -> Any:
    @prefect.task(
        name=name, task_run_name=lambda: name, cache_policy=NO_CACHE, persist_result=False
    )
    async def run() -> Any:
        return await stage()

    return await run()
