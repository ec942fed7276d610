"""Open the clients of a run, starting the embedded model where one is asked for."""

from collections.abc import AsyncIterator, Callable, Mapping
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
async def open_endpoints(
    models: Mapping[str, tuple[Model, str]], folder: Path, at: Callable[..., str]
) -> AsyncIterator[dict[str, Endpoint]]:
    """By role. `at` gives the place in a file of a path of keys. Weights are loaded once."""
    async with AsyncExitStack() as stack:
        opened: dict[str, Endpoint] = {}
        for role, (model, key) in models.items():
            if (name := model.local or role) not in opened:
                opening = open_endpoint(model, folder, at(*key.split("."), "local"))
                opened[name] = await stack.enter_async_context(opening)
        yield {role: opened[model.local or role] for role, (model, _) in models.items()}


@asynccontextmanager
async def connect(task: Task, calls: CallLog) -> AsyncIterator[dict[str, Client]]:
    """By role. The model and the teacher are one client, unless the task names a teacher."""
    async with AsyncExitStack() as stack:
        opening = open_endpoints(task.models, task.folder, task.document.at)
        clients = {}
        for role, endpoint in (await stack.enter_async_context(opening)).items():
            clients[role] = Client(role, task.models[role][0], endpoint, calls)
            stack.push_async_callback(clients[role].drain, GRACE_SECONDS)
        yield {"teacher": clients["model"]} | clients
