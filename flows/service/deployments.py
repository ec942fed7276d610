"""The work pool, and a deployment for each task."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate, WorkPoolCreate
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker
from tzlocal import get_localzone_name

from burnish.errors import BadInput
from burnish.flows.job import Job
from burnish.flows.service.gpu import CPU, GPU, POOL, TRAINING, train
from burnish.flows.service.optimise import FLOW, optimise, parameters_of

TAG = "burnish-up"


def check_names(jobs: Sequence[Job]) -> None:
    counts = Counter(job.task.spec.name for job in jobs)
    for job in jobs:
        name, at = job.task.spec.name, job.task.document.at("name")
        if counts[name] > 1:
            raise BadInput(f"{at}: {counts[name]} of the tasks are named '{name}'; rename one")
        if sign := re.search(r"[/%&<>]", name):
            raise BadInput(f"{at}: Prefect allows no '{sign[0]}' in a name; remove it")


def timezone(job: Job) -> str:
    return job.task.spec.timezone or get_localzone_name() or "UTC"


async def create_pool(client: PrefectClient) -> None:
    template = ProcessWorker.get_default_base_job_template()
    with suppress(ObjectAlreadyExists):
        await client.create_work_pool(
            WorkPoolCreate(name=POOL, type=ProcessWorker.type, base_job_template=template)
        )
    for queue in (CPU, GPU):
        with suppress(ObjectAlreadyExists):
            await client.create_work_queue(queue, work_pool_name=POOL)


async def deploy(client: PrefectClient, job: Job) -> UUID:
    spec = job.task.spec
    crons = [CronSchedule(cron=cron, timezone=timezone(job)) for cron in [spec.schedule] if cron]
    return await client.create_deployment(
        await client.create_flow_from_name(FLOW),
        spec.name,
        description="Optimise the task from its champion, and promote what passes the gate.",
        entrypoint=f"{optimise.fn.__module__}.{optimise.fn.__name__}",
        parameters=parameters_of(job),
        parameter_openapi_schema=optimise.parameters.model_dump_for_openapi(),
        schedules=[DeploymentScheduleCreate(schedule=cron, active=True) for cron in crons],
        work_pool_name=POOL,
        work_queue_name=CPU,
        tags=[TAG],
        paused=False,
    )


async def deploy_training(client: PrefectClient) -> None:
    await client.create_deployment(
        await client.create_flow_from_name(TRAINING),
        GPU,
        description="Train the weights of a run. The run starts this itself, and waits for it.",
        entrypoint=f"{train.fn.__module__}.{train.fn.__name__}",
        parameter_openapi_schema=train.parameters.model_dump_for_openapi(),
        work_pool_name=POOL,
        work_queue_name=GPU,
    )


async def pause_others(client: PrefectClient, kept: Collection[UUID]) -> None:
    """A task that was listed last time, and is not now, must not go on spending."""
    for deployment in await client.read_deployments():
        if TAG in deployment.tags and deployment.id not in kept:
            await client.pause_deployment(deployment.id)
