"""A graph as a program: from a candidate and one question to a reply."""

from collections.abc import Awaitable
from contextvars import ContextVar
from dataclasses import replace

from langsmith import tracing_context
from pydantic import TypeAdapter, ValidationError

from burnish.digest import digest
from burnish.errors import Stopped
from burnish.graphs.compile import build, start
from burnish.graphs.graph import Graph
from burnish.graphs.recorder import Recorder
from burnish.models.calls import Reply, metered
from burnish.nodes.context import Context
from burnish.tasks.candidate import Candidate
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row

_REPLY = TypeAdapter[Reply | str](Reply | str)
_row: ContextVar[Row] = ContextVar("row")


class Refiner:
    """The graph is given a row's input alone. It needs no checkpoint, since its calls replay."""

    def __init__(self, graph: Graph, context: Context, recorder: Recorder) -> None:
        self._name, self._recorder = graph.spec.name, recorder

        def answer(candidate: Candidate, row: Row) -> Awaitable[Reply]:
            """However the graph words the question, its own row is no demonstration for it."""
            own, values = _row.get(), {}
            if own.values and row.input.startswith(own.input):  # What is added joins the question.
                question = [name for name in own.values if name != own.longest] or [own.longest]
                added = own.values[question[-1]] + row.input.removeprefix(own.input)
                values = own.values | {question[-1]: added}
            return context.scorer.program(candidate, replace(row, key=own.key, values=values))

        scorer = replace(context.scorer, program=answer)
        blind = replace(context, rows=[], pool=Pool([]), scorer=scorer)
        self._program = build(graph, blind, recorder).compile()

    async def __call__(self, candidate: Candidate, row: Row) -> Reply:
        inputs = self._recorder.freeze({"candidate": candidate, "question": row.input})
        first = start(f"refine.{digest(inputs)}", inputs)
        _row.set(row)
        with metered() as replies, tracing_context(enabled=False):
            state = await self._program.ainvoke(first, {"recursion_limit": 2**31})
        try:
            reply = _REPLY.validate_python(state["values"].get("reply"))
        except ValidationError:
            raise Stopped(f"graph {self._name}: 'reply' holds neither a Reply nor text") from None
        tokens = sum(one.tokens for one in replies.values())
        return replace(Reply(reply) if isinstance(reply, str) else reply, tokens=tokens)
