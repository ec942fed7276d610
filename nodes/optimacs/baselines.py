"""Policies that are not learnt: one format for every message, and the LLM's own choice."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveInt

from burnish.errors import BudgetSpent, suggest
from burnish.nodes.context import Context
from burnish.nodes.race import Runner, draw_course, next_heats, standings
from burnish.parallel import each
from burnish.tasks.candidate import Candidate
from burnish.tasks.policy import ANYONE, FORMATS, PLAIN, Policy

LONGEST_ROLE = 120
ALL_BUT_PLAIN = tuple(name for name in FORMATS if name != PLAIN)


def _known(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(f"there is no format '{name}'; {suggest(name, FORMATS)}")
    return name


Formats = Annotated[tuple[Annotated[str, AfterValidator(_known)], ...], Field(min_length=1)]


def blank_policy(ctx: Context, formats: tuple[str, ...]) -> Policy:
    roles = {
        name: " ".join(agent.instruction.split())[:LONGEST_ROLE]
        for name, agent in ctx.seed.agents.items()
    }
    return Policy({name: FORMATS[name] for name in (PLAIN, *formats)}, roles=roles)


async def best_fixed_format(
    ctx: Context,
    candidate: Candidate,
    formats: Formats = ALL_BUT_PLAIN,
    rows: PositiveInt = 100,
    block: PositiveInt = 10,
    confidence: Annotated[float, Field(ge=0.5, le=1)] = 0.9,
) -> Candidate:
    """Of several, the one that wins a race on training rows."""

    def fixed(name: str) -> Candidate:
        policy = Policy({f: FORMATS[f] for f in (PLAIN, name)}, choices={ANYONE: {ANYONE: name}})
        return candidate.with_policy(f"always {name}", None if name == PLAIN else policy)

    pack, course = [Runner(fixed(name)) for name in formats], draw_course(ctx, rows)
    block = max(1, min(block, ctx.answers // (4 * len(pack))))
    with suppress(BudgetSpent):
        while sum(not r.out for r in pack) > 1 and (heats := next_heats(pack, course, block)):
            ran = await each(lambda h: ctx.scorer.score(h.candidate, h.rows), heats, len(heats))
            scored = [runner.with_scores(list(chain(*ran))) for runner in pack]
            pack = standings(scored, len(course), confidence)
            ctx.report(best=pack[0].mean)
    return pack[0].candidate


def let_the_model_choose(
    ctx: Context, candidate: Candidate, formats: Formats = tuple(FORMATS)
) -> Candidate:
    policy = replace(blank_policy(ctx, formats), chooser="llm")
    return candidate.with_policy("the model chooses", policy)
