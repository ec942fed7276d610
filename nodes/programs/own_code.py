"""Run the user's function or graph for one row, on an event loop that is not Burnish's own."""

import asyncio
import inspect
import json
import threading
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables.config import var_child_runnable_config
from langsmith import tracing_context

from burnish.errors import BadInput
from burnish.models.calls import Reply
from burnish.nodes.programs.chat_model import Line, line
from burnish.nodes.programs.conversation import Conversation, RowFailed
from burnish.tasks.code import Code
from burnish.tasks.files import fold
from burnish.tasks.rows import Row

ANSWER_KEYS = ("answer", "output", "result", "response")


@cache
def _users_loop() -> asyncio.AbstractEventLoop:
    """Code that blocks there cannot hold up the calls that it is waiting for."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(4096, "burnish-program"))
    threading.Thread(target=loop.run_forever, name="burnish-program", daemon=True).start()
    return loop


@dataclass(frozen=True)
class OwnCode:
    code: Code

    async def __call__(self, talk: Conversation) -> Reply:
        own = Line(talk, self.code, asyncio.get_running_loop())
        try:
            answer = asyncio.run_coroutine_threadsafe(self._run(own), _users_loop())
            text, failure = await asyncio.wrap_future(answer)
        finally:
            own.hang_up()
        if own.interruption:  # Even if the code caught it, and went on to some answer.
            raise own.interruption
        if failure:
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
                return _text(await _call(self.code.target, own.talk.row)), None
        except (Exception, SystemExit) as error:
            return "", f"{self.code.name} raised {type(error).__name__}: {error}"


async def _call(target: Any, row: Row) -> Any:
    if hasattr(target, "ainvoke"):
        thread = {"configurable": {"thread_id": uuid.uuid4().hex}}  # For one with a checkpointer.
        return await target.ainvoke(_state(target, row), thread)
    parameters = inspect.signature(target).parameters
    named = _columns(parameters, row)
    arguments = ((), named) if len(named) == len(row.values) > 1 else ((row.input,), {})
    result = await asyncio.to_thread(target, *arguments[0], **arguments[1])
    return await result if inspect.isawaitable(result) else result


def _columns(names: Mapping[str, Any], row: Row) -> dict[str, str]:
    values = {fold(column): value for column, value in row.values.items()}
    return {name: values[fold(name)] for name in names if fold(name) in values}


_input_keys: dict[int, tuple[Any, dict[str, Any]]] = {}


def _state(graph: Any, row: Row) -> Any:
    if id(graph) not in _input_keys:  # Its schema is slow to make. It is kept, so its id is too.
        _input_keys[id(graph)] = graph, graph.get_input_jsonschema().get("properties", {})
    keys = _input_keys[id(graph)][1]
    state: dict[str, Any] = _columns(keys, row)
    if "messages" in keys:
        return state | {"messages": [("user", row.input)]}
    if state and len(state) == len(row.values):
        return state
    for key in [*keys] if len(keys) == 1 else [k for k in ("input", "question") if k in keys]:
        return {key: row.input}
    if keys:
        raise TypeError(
            f"its state has {', '.join(keys)}, and none is `messages`, `input` or named as each "
            "column; give `program` a function that invokes it"
        )
    return row.input


def _text(result: Any) -> str:
    if isinstance(result, BaseMessage):
        return str(result.text)
    if isinstance(result, Mapping):
        for key in (key for key in ANSWER_KEYS if result.get(key) is not None):
            return _text(result[key])
        if result.get("messages"):
            return _text(result["messages"][-1])
        raise TypeError(
            f"its result has {', '.join(map(str, result))}, and none is `messages` or one of "
            f"{', '.join(ANSWER_KEYS)}; give `program` a function that returns the answer"
        )
    if result is None:
        raise TypeError("it returned None, and no answer")
    if hasattr(result, "model_dump_json"):
        return str(result.model_dump_json())
    return json.dumps(result, default=str) if isinstance(result, list | bool) else str(result)
