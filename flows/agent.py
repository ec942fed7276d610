"""A champion that answers, in the user's own program. It writes no history and has no budget."""

import asyncio
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from anyio.from_thread import BlockingPortal, start_blocking_portal
from langchain_core.runnables import Runnable, RunnableLambda

from burnish.flows.export import Export
from burnish.models.calls import CallLog
from burnish.models.client import Client
from burnish.models.connect import open_endpoint
from burnish.models.endpoint import Endpoint
from burnish.models.requests import body_for, request_for
from burnish.nodes.program import SingleAgent, answer_in, messages_for, schema_for
from burnish.tasks.answers import Labels
from burnish.tasks.candidate import Candidate
from burnish.tasks.metrics import BUILT_IN, Label, Metric
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row
from burnish.tasks.spec import Budget
from burnish.tasks.task import require

Input = str | Mapping[str, Any]
"""The value of the input's one column, a value for each column, or else the whole message."""


class Champion:
    """Call it with an input to get the answer. It is safe to share between threads."""

    def __init__(self, exported: Export, source: Path) -> None:
        self.exported, self.version, self._source = exported, exported.version, source
        self._candidate = Candidate.from_body(exported.candidate)
        self._pools = {name: Pool(demos) for name, demos in exported.pools.items()}.__getitem__
        self._refused = set(exported.refused)
        reader = BUILT_IN.get(exported.metric, lambda _: Metric())
        self._metric = Label(Labels(exported.labels)) if exported.labels else reader([])
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._open: tuple[BlockingPortal, Endpoint] | None = None
        weakref.finalize(self, self._stack.close)

    def __call__(self, given: Input) -> str:
        return self._submit(given).result()

    async def acall(self, given: Input) -> str:
        return await asyncio.wrap_future(await asyncio.to_thread(self._submit, given))

    def as_runnable(self) -> Runnable[Input, str]:
        return RunnableLambda(self.__call__, afunc=self.acall, name=self.exported.task)

    def request(self, given: Input) -> dict[str, Any]:
        """The body of the chat-completions request for this input. No model is called."""
        agent, model = self._candidate.agent, self.exported.model
        turns = messages_for(agent, self._row(given), self._pools)
        request = request_for(model, turns, agent.decoding, schema_for(agent))
        return body_for(model, request, self._refused)

    def close(self) -> None:
        """Close the connections, or unload the embedded model. A later call opens them again."""
        with self._lock:
            self._stack.close()
            self._open = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _row(self, given: Input) -> Row:
        return Row.of(self.exported.input.render(given))

    def _submit(self, given: Input) -> Future[str]:
        row, model, source = self._row(given), self.exported.model, self._source
        with self._lock:
            if not self._open:
                require(model, lambda key: f"{source}: model.{key}")
                portal = self._stack.enter_context(start_blocking_portal())
                opening = open_endpoint(model, source.parent, f"{source}: model.local")
                endpoint = self._stack.enter_context(portal.wrap_async_context_manager(opening))
                self._open = portal, endpoint
            portal, endpoint = self._open
        return portal.start_task_soon(self._answer, endpoint, row)

    async def _answer(self, endpoint: Endpoint, row: Row) -> str:
        """Each answer has a client of its own, so that an outage does not outlast itself."""
        calls = CallLog(None, Budget())
        calls.refused["model"] = self._refused
        client = Client("model", self.exported.model, endpoint, calls)
        reply = await SingleAgent(client, self._metric, self._pools)(self._candidate, row)
        return answer_in(reply, self._candidate.agent, self.exported.metric, self._metric)
