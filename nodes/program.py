"""The program of a single agent: build its messages, call the model, and vote if asked to."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from burnish.models.calls import Reply
from burnish.models.client import Client, json_object, message
from burnish.tasks.answers import visible
from burnish.tasks.candidate import Agent, Candidate
from burnish.tasks.metrics import Metric
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row

Pools = Callable[[str], Pool]


def shown_keys(agent: Agent, pools: Pools) -> set[str]:
    """The rows that an agent may show as demonstrations."""
    return {demo.key for demo in (*agent.demos, *(pools(agent.pool).demos if agent.pool else ()))}


def messages_for(agent: Agent, row: Row, pools: Pools) -> list[dict[str, str]]:
    """What stays the same comes first, for the prefix cache. A row never demonstrates itself."""
    demos = [demo for demo in agent.demos if demo.key != row.key]
    if agent.pool:
        demos += [d for d in pools(agent.pool).nearest(row.input, agent.nearest) if d not in demos]
    system = [agent.instruction, agent.cue]
    if agent.choices:
        system.append(f'Reply in JSON, with "answer" set to one of: {", ".join(agent.choices)}')
    turns = [message("system", "\n\n".join(filter(None, system)))]
    for demo in demos:
        wrapped = json.dumps({"answer": demo.output}, ensure_ascii=False)
        output = wrapped if agent.choices else demo.output
        turns += [message("user", demo.input), message("assistant", output)]
    return [*turns, message("user", row.input)]


def schema_for(agent: Agent) -> dict[str, Any] | None:
    if not agent.choices:
        return None
    return {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(agent.choices)}},
        "required": ["answer"],
        "additionalProperties": False,
    }


@dataclass(frozen=True)
class SingleAgent:
    model: Client
    metric: Metric
    pools: Pools

    async def __call__(self, candidate: Candidate, row: Row) -> Reply:
        agent = candidate.agent
        turns = messages_for(agent, row, self.pools)
        if agent.samples == 1:
            return await self._ask(agent, turns, 0)
        replies = await asyncio.gather(*(self._ask(agent, turns, n) for n in range(agent.samples)))
        read = [None if r.truncated else self.metric.read(visible(r.text)) for r in replies]
        votes = Counter(filter(None, read)).most_common(1)
        chosen = replies[read.index(votes[0][0]) if votes else 0]
        return replace(chosen, tokens=sum(reply.tokens for reply in replies))

    async def _ask(self, agent: Agent, turns: list[dict[str, str]], sample: int) -> Reply:
        schema = schema_for(agent)
        reply = await self.model.complete(turns, agent.decoding, schema=schema, sample=sample)
        wrapped = (schema and json_object(reply.text)) or {}
        return replace(reply, text=str(wrapped["answer"])) if "answer" in wrapped else reply
