"""Run the user's function or graph for one row, on an event loop that is not Burnish's own."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from langchain_core.runnables.config import var_child_runnable_config
from langsmith import tracing_context

from burnish.errors import BadInput
from burnish.models.calls import Reply
from burnish.nodes.programs.conversation import Conversation, RowFailed
from burnish.nodes.programs.entry_point import EntryPoint
from burnish.nodes.programs.line import Line, line
from burnish.tasks.code import Code
from burnish.usercode import described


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


class OwnCode:
    def __init__(self, code: Code, timeout: float) -> None:
        self.code, self.timeout, self._entry = code, timeout, EntryPoint(code.target)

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
                return await self._entry.answer(own.talk.row), None
        except RowFailed as error:
            return "", f"{self.code.name}: {error}"
        except (Exception, SystemExit) as error:
            return "", f"{self.code.name} raised {described(error)}"
