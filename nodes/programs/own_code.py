"""Run the user's function or graph for one row, on an event loop that is not Burnish's own."""

import asyncio
import inspect
import json
import threading
import uuid
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, get_type_hints

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.runnables.config import var_child_runnable_config
from langsmith import tracing_context
from pydantic_core import to_jsonable_python

from burnish.errors import BadInput
from burnish.models.calls import Reply
from burnish.nodes.programs.chat_model import Line, line
from burnish.nodes.programs.conversation import Conversation, RowFailed
from burnish.tasks.code import Code
from burnish.tasks.files import fold
from burnish.tasks.rows import Row
from burnish.usercode import described

ANSWER_KEYS = ("structured_response", "answer", "output", "result", "response")


@cache
def _users_loop() -> asyncio.AbstractEventLoop:
    """Code that blocks there cannot hold up the calls that it is waiting for."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(4096, "burnish-program"))

    def serve() -> None:
        while True:
            with suppress(SystemExit):  # The task that called sys.exit has failed with it.
                loop.run_forever()

    threading.Thread(target=serve, name="burnish-program", daemon=True).start()
    return loop


@dataclass(frozen=True)
class OwnCode:
    code: Code
    timeout: float

    async def __call__(self, talk: Conversation) -> Reply:
        own = Line(talk, self.code, asyncio.get_running_loop())
        answer = asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(self._run(own), _users_loop())
        )
        try:
            while not answer.done():
                if (left := self.timeout - own.silence) <= 0:
                    raise RowFailed(
                        f"{self.code.name} was silent for {self.timeout:g} s; see program.timeout"
                    )
                await asyncio.wait([answer], timeout=left)
        finally:
            answer.cancel()
            own.hang_up()
        text, failure = answer.result()
        if own.interruption:  # Even if the code caught it, and went on to some answer.
            raise own.interruption
        if failure:
            for client in talk.program.clients.values():
                failure = client.hide(failure)
            raise RowFailed(failure)
        if not talk.turns and not self.code.agents:
            fix = "make its chat models with burnish.chat_model(name, prompt)"
            raise BadInput(f"{self.code.name} has no agent that Burnish can tune; {fix}")
        return Reply(text, truncated=own.cut_off)

    async def _run(self, own: Line) -> tuple[str, str | None]:
        line.set(own)
        var_child_runnable_config.set(None)  # Or it would be a subgraph of the method that runs it.
        try:
            with tracing_context(enabled=False):
                return _text(await self._call(own.talk.row)), None
        except (Exception, SystemExit) as error:
            return "", f"{self.code.name} raised {described(error)}"

    @cached_property
    def _takes(self) -> list[str]:
        """The keys of a graph's state or a chain's input, or a function's parameters."""
        target = self.code.target
        if builder := getattr(target, "builder", None):
            return list(get_type_hints(builder.input_schema))
        if hasattr(target, "ainvoke"):
            return list(target.get_input_jsonschema().get("properties", {}))
        return list(inspect.signature(target).parameters)

    async def _call(self, row: Row) -> Any:
        target, values = self.code.target, {fold(name): text for name, text in row.values.items()}
        named = {name: values[fold(name)] for name in self._takes if fold(name) in values}
        whole = bool(named) and len(named) == len(values)
        if hasattr(target, "ainvoke"):
            if getattr(target, "checkpointer", None):  # Its store is for real conversations.
                target = target.copy({"checkpointer": None})
            thread = {"configurable": {"thread_id": uuid.uuid4().hex}}
            return await target.ainvoke(self._state(row, named, whole=whole), thread)
        call = partial(target, **named) if whole and len(named) > 1 else partial(target, row.input)
        result = await asyncio.to_thread(call)
        result = await result if inspect.isawaitable(result) else result
        if isinstance(result, AsyncIterator):
            return "".join([_text(piece) async for piece in result])
        if isinstance(result, Iterator):
            return await asyncio.to_thread("".join, map(_text, result))
        return result

    def _state(self, row: Row, named: dict[str, Any], *, whole: bool) -> Any:
        if "messages" in (keys := self._takes):
            return named | {"messages": [HumanMessage(row.input)]}
        if whole or not keys:
            return named or row.input
        if fitting := [key for key in keys if len(keys) == 1 or key in ("input", "question")]:
            return {fitting[0]: row.input}
        raise TypeError(
            f"its state has {', '.join(keys)}, and none is `messages`, `input` or named as each "
            "column; give `program` a function that invokes it"
        )


def _text(result: Any) -> str:
    if isinstance(result, Mapping):
        for key in (key for key in ANSWER_KEYS if result.get(key) is not None):
            return _value(result[key])
        if result.get("messages"):
            return _text(result["messages"][-1])
        raise TypeError(
            f"its result has {', '.join(map(str, result))}, and none is `messages` or one of "
            f"{', '.join(ANSWER_KEYS)}; give `program` a function that returns the answer"
        )
    if result is None:
        raise TypeError("it returned None, and no answer")
    return _value(result)


def _value(value: Any) -> str:
    """A record of one field stands for that field."""
    plain = (
        value.text if isinstance(value, BaseMessage) else to_jsonable_python(value, fallback=str)
    )
    if isinstance(plain, dict) and len(plain) == 1:
        return _value(*plain.values())
    return str(plain) if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
