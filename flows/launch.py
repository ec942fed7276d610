"""Start a job from synchronous code: under Prefect if a server is configured, and else directly."""

import asyncio
import os
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from burnish.errors import Stopped
from burnish.flows.job import Job
from burnish.flows.results import Result, Watch
from burnish.flows.run import attempt


def launch(job: Job, watch: Watch | None) -> Result:
    try:
        return _wait(_start(job, watch or (lambda _: None)))
    except (KeyboardInterrupt, asyncio.CancelledError):
        stopped = Stopped("interrupted")
        stopped.run_id = job.run_id
        raise stopped from None


async def _start(job: Job, watch: Watch) -> Result:
    if job.kind == "run" and _mentions_prefect():
        from burnish.flows import optimise

        if await optimise.server_answers():
            return await optimise.report(job, watch)
    return await attempt(job, watch)


def _mentions_prefect() -> bool:
    """Whether any of Prefect's settings files may name an API. Importing it to ask is slow."""
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    profiles = Path(os.environ.get("PREFECT_PROFILES_PATH", home / "profiles.toml"))
    signs = {profiles: b"PREFECT_API_URL", Path(".env"): b"PREFECT_API_URL"}
    signs |= {Path("prefect.toml"): b"url", Path("pyproject.toml"): b"[tool.prefect"}
    return bool(os.environ.get("PREFECT_API_URL")) or any(
        os.access(path, os.R_OK) and path.is_file() and sign in path.read_bytes()
        for path, sign in signs.items()
    )


def _wait(work: Coroutine[Any, Any, Result]) -> Result:
    """The work gets a thread and a loop of its own, since a notebook's are already in use."""
    started: Future[asyncio.Task[Result]] = Future()

    async def main() -> Result:
        task = asyncio.create_task(work)
        started.set_result(task)
        return await task

    with ThreadPoolExecutor(1, "burnish") as thread:
        outcome = thread.submit(asyncio.run, main())
        try:
            return outcome.result()
        except KeyboardInterrupt:
            task = started.result()
            if not task.done():
                task.get_loop().call_soon_threadsafe(task.cancel)
            return outcome.result()
