"""The program of a single agent: build its messages, call the model, and vote if asked to."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from burnish.errors import Stopped
from burnish.models.calls import Reply
from burnish.models.client import Client, json_object, message
from burnish.tasks.answers import stated, visible
from burnish.tasks.candidate import Agent, Candidate
from burnish.tasks.metrics import BUILT_IN, Metric
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row

Pools = Callable[[str], Pool]


def shown_keys(agent: Agent, pools: Pools) -> set[str]:
    """The rows that an agent may show as demonstrations."""
    return {demo.key for demo in (*agent.demos, *(pools(agent.pool).demos if agent.pool else ()))}


def messages_for(agent: Agent, row: Row, pools: Pools) -> list[dict[str, str]]:
    """What stays the same comes first, for the prefix cache. A row never demonstrates itself."""
    demos = [demo for demo in agent.demos if not demo.shows(row)]
    if agent.pool:
        demos += [d for d in pools(agent.pool).nearest(row, agent.nearest) if d not in demos]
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


def majority(replies: Sequence[Reply], metric: Metric) -> Reply:
    """The first reply that gives the most frequent answer."""
    read = [None if reply.truncated else metric.read(visible(reply.text)) for reply in replies]
    votes = Counter(filter(None, read)).most_common(1)
    return replies[read.index(votes[0][0]) if votes else 0]


def answer_in(reply: Reply, agent: Agent, metric_name: str, metric: Metric) -> str:
    """What to hand to someone who asked."""
    if reply.error or reply.truncated:
        raise Stopped(reply.error or "the reply was cut off at the token limit")
    text = visible(reply.text)
    if metric_name in ("label", "choice"):
        return metric.read(text) or text
    if agent.cue and metric_name in BUILT_IN.keys() - {"judge"}:
        return stated(text) or text  # The metric never scored the reasoning.
    return text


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
        chosen = majority(replies, self.metric)
        return replace(chosen, tokens=sum(reply.tokens for reply in replies))

    async def _ask(self, agent: Agent, turns: list[dict[str, str]], sample: int) -> Reply:
        schema = schema_for(agent)
        reply = await self.model.complete(turns, agent.decoding, schema=schema, sample=sample)
        wrapped = (schema and json_object(reply.text)) or {}
        return replace(reply, text=str(wrapped["answer"])) if "answer" in wrapped else reply
