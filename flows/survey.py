"""Before a search: find a program's agents, and the calls that one of its answers takes."""

from dataclasses import replace
from statistics import fmean

from burnish.errors import BadInput, BudgetSpent, Stopped, suggest
from burnish.flows.job import Job, Survey
from burnish.models.calls import Reply, metered
from burnish.nodes.scoring import Scorer
from burnish.parallel import each
from burnish.tasks.rows import Row

MOST_ROWS = 8
CALLS_PER_ROW = 100
"""One row is surveyed for each this many calls of the budget."""


async def survey(job: Job, scorer: Scorer) -> Survey:
    async def answer(row: Row) -> tuple[Reply, int]:
        with metered() as replies:
            return await scorer.program(job.champion, row), len(replies)

    rows = job.task.split.train[: max(2, min(MOST_ROWS, job.planned_calls // CALLS_PER_ROW))]
    try:
        replies, calls = zip(*await each(answer, rows, len(rows)), strict=True)
    except BudgetSpent as error:
        raise Stopped(f"{error} before {len(rows)} rows were answered; raise it to go on") from None
    if all(reply.error for reply in replies):
        raise Stopped(f"the first {len(rows)} rows all failed: {replies[0].error}")
    seed = job.task.seed_candidate  # Code that has run has made its agents.
    if (program := job.task.program) and program.code:
        for name in sorted(program.spec.agents.keys() - seed.agents.keys()):
            at, fix = program.document.at("agents", name), suggest(name, seed.agents)
            raise BadInput(f"{at}: the code has made no such agent; {fix}")
        last = [reply.turns[-1].agent for reply in replies if reply.turns]
        order = sorted(seed.agents, key=lambda name: (last.count(name), name))
        seed = replace(seed, agents={name: seed.agents[name] for name in order})
    return Survey(seed, max(1.0, fmean(calls)))
