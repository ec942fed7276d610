"""Open the clients of a run, starting the embedded model where one is asked for."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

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
async def open_endpoint(model: Model, folder: Path, place: str) -> AsyncIterator[Endpoint]:
    """`place` is where a file names the model, and `folder` is where that file lies."""
    async with AsyncExitStack() as stack:
        if model.local:
            from burnish.models.local.server import serve

            url, key = await stack.enter_async_context(serve(model.local, folder, place))
            endpoint = Endpoint(model, url, key, model.timeout or LOCAL_TIMEOUT)
        else:
            endpoint = Endpoint.remote(model)
        stack.push_async_callback(endpoint.close)
        yield endpoint


@asynccontextmanager
async def connect(task: Task, calls: CallLog) -> AsyncIterator[tuple[Client, Client]]:
    """The model and the teacher, which are one client unless the task names a teacher."""
    async with AsyncExitStack() as stack:
        endpoints: dict[str, Endpoint] = {}

        async def client(role: str, model: Model) -> Client:
            if (name := model.local or role) not in endpoints:  # Weights are loaded once.
                opening = open_endpoint(model, task.folder, task.document.at(role, "local"))
                endpoints[name] = await stack.enter_async_context(opening)
            opened = Client(role, model, endpoints[name], calls)
            stack.push_async_callback(opened.drain, GRACE_SECONDS)
            return opened

        model = await client("model", task.spec.model)
        yield model, await client("teacher", task.spec.teacher) if task.spec.teacher else model
