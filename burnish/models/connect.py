"""Open the clients of a run, starting the embedded model where one is asked for."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from burnish.models.calls import CallLog
from burnish.models.client import Client
from burnish.models.endpoint import Endpoint
from burnish.tasks.spec import Model
from burnish.tasks.task import Task

GRACE_SECONDS = 3.0
"""How long a run that is stopping waits for replies that it has paid for."""
LOCAL_TIMEOUT = 3600.0
"""The embedded model shares a few cores among all requests, so slow is not broken."""


@asynccontextmanager
async def connect(task: Task, calls: CallLog) -> AsyncIterator[tuple[Client, Client]]:
    """The model and the teacher, which are one client unless the task names a teacher."""
    async with AsyncExitStack() as stack:
        served: dict[str, tuple[str, str]] = {}

        async def client(role: str, model: Model) -> Client:
            if model.local and model.local not in served:
                from burnish.models.local.server import serve

                server = serve(model.local, task.folder, task.document.at(role, "local"))
                served[model.local] = await stack.enter_async_context(server)
            endpoint = (
                Endpoint(model, *served[model.local], model.timeout or LOCAL_TIMEOUT)
                if model.local
                else Endpoint.remote(model)
            )
            stack.push_async_callback(endpoint.close)
            opened = Client(role, model, endpoint, calls)
            stack.push_async_callback(opened.drain, GRACE_SECONDS)
            return opened

        model = await client("model", task.spec.model)
        yield model, await client("teacher", task.spec.teacher) if task.spec.teacher else model
