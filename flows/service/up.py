"""`burnish up`: a server, workers and schedules, in the foreground."""

import asyncio
import logging
import os
import signal
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress

import httpx
import prefect
from filelock import Timeout

from burnish.errors import BadInput
from burnish.flows.job import Job
from burnish.flows.service import deployments
from burnish.flows.service.connection import answers, configured_url, using
from burnish.flows.service.gpu import CPU, GPU, POOL
from burnish.flows.service.processes import Child, stop
from burnish.flows.service.recovery import Recovery
from burnish.storage.home import Home

LOOK_SECONDS = 3.0

log = logging.getLogger("burnish")


def up(home: Home, jobs: Sequence[Job], port: int, workers: int, gpu_workers: int) -> None:
    deployments.check_names(jobs)
    for job in jobs:
        job.require_models()
    home.create()
    home.prefect.mkdir(exist_ok=True)

    async def until_signalled() -> None:
        work = asyncio.create_task(_up(home, jobs, port, {CPU: workers, GPU: gpu_workers}))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup
                asyncio.get_running_loop().add_signal_handler(number, work.cancel)
        with suppress(asyncio.CancelledError):
            await work

    asyncio.run(until_signalled())
    log.info("Stopped. The next `burnish up` resumes any run that was going on.")


async def _up(home: Home, jobs: Sequence[Job], port: int, workers: dict[str, int]) -> None:
    url = own_url = f"http://127.0.0.1:{port}/api"
    if configured := configured_url():
        if await answers():
            url = configured
        elif configured.rstrip("/").replace("localhost", "127.0.0.1") != own_url:
            raise BadInput("the server in PREFECT_API_URL does not answer, or wants a login")
    with using(url), ExitStack() as stack:
        environment = {"PREFECT_WORKER_QUERY_SECONDS": "3"} | os.environ | {"PREFECT_API_URL": url}
        servers = [await _serve(home, port, environment, stack)] if url is own_url else []
        async with prefect.get_client() as client:
            await deployments.create_pool(client)
            await deployments.deploy_training(client)
            deployed = [await deployments.deploy(client, job) for job in jobs]
            if servers:
                await deployments.pause_others(client, deployed)
            recovery = Recovery(client, home)
            await recovery.look()  # Before a worker takes up every run that was missed.
            crew: list[Child] = []
            stack.callback(stop, crew)
            for queue, size in workers.items():
                crew += (_worker(home, queue, n + 1, environment) for n in range(size))
            _announce(url, jobs)
            await _watch(home, [*servers, *crew], recovery)


async def _serve(home: Home, port: int, environment: dict[str, str], stack: ExitStack) -> Child:
    try:
        stack.enter_context(home.lock("server", "").acquire(timeout=1))
        socket.create_server(("127.0.0.1", port)).close()
    except Timeout:
        fix = f"to add workers to it, set PREFECT_API_URL={home.served_at()}"
        raise BadInput(f"`burnish up` is serving {home.path} already; {fix}") from None
    except OSError as error:
        raise BadInput(f"port {port} cannot be used: {error.strerror}; give --port") from None
    home.url_file.write_text(environment["PREFECT_API_URL"])
    settings = {
        "PREFECT_HOME": str(home.prefect),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_API_URL": "/api",
        # Left as they are, these let any web page that the user has open start a process.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://127.0.0.1:{port}",
    }
    log.info("Starting Prefect.")
    module = [f"{__package__}.server", str(port)]
    server = Child(home.prefect / "server.log", module, environment | settings)
    stack.callback(stop, [server])
    while not await answers():
        if server.has_ended:
            raise BadInput(f"Prefect's server did not start; {server.output} says why")
        await asyncio.sleep(0.3)
    return server


def _worker(home: Home, queue: str, number: int, environment: dict[str, str]) -> Child:
    name = f"{queue}-worker-{number}-on-{socket.gethostname().partition('.')[0]}"
    command = f"prefect worker start --pool {POOL} --work-queue {queue} --name {name} --limit 1"
    quietly = "--type process --install-policy never --no-create-pool-if-not-found"
    return Child(home.prefect / f"{name}.log", f"{command} {quietly}".split(), environment)


def _announce(url: str, jobs: Sequence[Job]) -> None:
    for job in jobs:
        name, schedule = job.task.spec.name, job.task.spec.schedule
        when = f"at `{schedule}`, {deployments.timezone(job)} time" if schedule else "from the UI"
        log.info("%s runs %s.", name, when)
    shown = httpx.URL(url).copy_with(userinfo=b"")
    log.info("Up at %s. Ctrl-C stops it.", str(shown).removesuffix("/api"))


async def _watch(home: Home, children: Sequence[Child], recovery: Recovery) -> None:
    while True:
        for child in children:
            child.keep_alive()
        try:
            await recovery.look()
        except httpx.HTTPError as error:
            log.warning("Prefect's server does not answer: %r", error)
        await asyncio.sleep(LOOK_SECONDS)
