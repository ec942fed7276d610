"""Hand the queued runs of a sweep to Prefect's workers, and wait for them."""

import asyncio
import logging
from collections.abc import Sequence
from uuid import UUID

import httpx
import prefect
from prefect.client.orchestration import PrefectClient
from prefect.exceptions import ObjectNotFound

from burnish.flows.job import Job
from burnish.flows.service.optimise import FLOW, parameters_of, title
from burnish.flows.service.recovery import Recovery

log = logging.getLogger("burnish")


async def fan_out(jobs: Sequence[Job]) -> bool:
    """False, with nothing done, unless the task is deployed."""
    async with prefect.get_client() as client:
        try:
            deployment = await client.read_deployment_by_name(f"{FLOW}/{jobs[0].task.spec.name}")
        except ObjectNotFound:
            return False
        try:
            await _run(client, deployment.id, jobs)
        except httpx.HTTPError as error:  # History says which of the runs have finished.
            log.warning("Prefect's server no longer answers: %r", error)
    return True


async def _run(client: PrefectClient, deployment: UUID, jobs: Sequence[Job]) -> None:
    home, waiting = jobs[0].home, []
    for job in jobs:
        run = await client.create_flow_run_from_deployment(
            deployment, parameters=parameters_of(job) | {"run_id": job.run_id}, name=title(job)
        )
        waiting.append(run.id)
    log.info("%d runs are with Prefect's workers, and go on if you stop waiting.", len(jobs))
    recovery = Recovery(client, home)
    while waiting:
        await asyncio.sleep(1)
        await recovery.look()
        for run in [await client.read_flow_run(run_id) for run_id in waiting]:
            if run.state and run.state.is_final() and not run.state.is_crashed():
                log.info("%s: %s", run.name, run.state.message)
                waiting.remove(run.id)
