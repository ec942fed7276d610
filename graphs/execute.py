"""Run a method from its checkpoint."""

from contextlib import AsyncExitStack, suppress
from pathlib import Path

import aiosqlite
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langsmith import tracing_context

from burnish.errors import BudgetSpent, Stopped
from burnish.graphs.compile import build, start
from burnish.graphs.graph import Graph
from burnish.graphs.recorder import Recorder
from burnish.nodes.context import Context
from burnish.tasks.candidate import Candidate


async def execute(
    graph: Graph,
    candidate: Candidate,
    context: Context,
    recorder: Recorder,
    checkpoint: Path,
    path: str,
) -> Candidate:
    """The last value of `candidate`, when the graph ends or when the budget does."""
    # Every cycle has its own limit, so LangGraph's is not needed.
    config = {"configurable": {"thread_id": path}, "recursion_limit": 2**31}
    async with AsyncExitStack() as stack:
        connection = await stack.enter_async_context(aiosqlite.connect(checkpoint))
        saver = AsyncSqliteSaver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        # After a failure LangGraph may still be writing. Closing on that would lock out a retry.
        stack.push_async_callback(saver.lock.acquire)
        program = build(graph, context, recorder).compile(saver)
        begun = (await program.aget_state(config)).created_at
        first = None if begun else start(path, {"candidate": recorder.freeze(candidate)})
        with suppress(BudgetSpent), tracing_context(enabled=False):
            await program.ainvoke(first, config, durability="sync")
        winner = recorder.thaw((await program.aget_state(config)).values["values"]["candidate"])
    if not isinstance(winner, Candidate):
        raise Stopped(f"graph {graph.spec.name}: 'candidate' holds {winner!r}, not a Candidate")
    return winner
