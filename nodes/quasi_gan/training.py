"""Training over a data set: a question for each round, and whether to keep the step."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from burnish.nodes import recipes
from burnish.nodes.context import Context
from burnish.nodes.quasi_gan.contest import Contest
from burnish.nodes.race import Runner, challenge, draw_course
from burnish.tasks.candidate import Candidate
from burnish.tasks.rows import Row

Rounds = Annotated[int, Field(ge=1, le=500)]
Status = Literal["again", "done"]


@dataclass(frozen=True)
class Training:
    rounds: int
    course: list[Row]
    """The rows that are asked, and on which a step must hold its own."""
    holder: Runner
    """The candidate so far, with its scores."""
    asked: tuple[str, ...] = ()


Round = tuple[Candidate, Contest, Training, Status]


async def start_measured(
    ctx: Context, champion: Candidate, rounds: Rounds = 10, rows: PositiveInt = 100
) -> Round:
    """A step-by-step cue is the first step, and like any other is kept only if it does no worse."""
    course = draw_course(ctx, rows)
    holder = Runner(champion).with_scores(await ctx.scorer.score(champion, course))
    if not champion.agent.demos and not champion.agent.nearest:  # They show how to answer.
        holder = await challenge(ctx, holder, recipes.step_by_step(ctx, champion), course)
    return _next(ctx, Contest("", round=0), Training(rounds, course, holder))


async def keep_if_no_worse(
    ctx: Context, child: Candidate, contest: Contest, training: Training
) -> Round:
    holder = await challenge(ctx, training.holder, child, training.course)
    return _next(ctx, contest, replace(training, holder=holder))


def _next(ctx: Context, contest: Contest, training: Training) -> Round:
    """The next question is one that the holder gets wrong, and D is told its answer."""
    holder = training.holder
    ctx.report(round=max(contest.round, 1), best=holder.mean)
    failed = [row for row in training.course if holder.scores[row.id] < 1]
    spent = ctx.answers_left() < len(training.course)
    if not failed or spent or contest.round == training.rounds:
        return holder.candidate, contest, training, "done"
    row = min(failed, key=lambda row: training.asked.count(row.id))
    gold = next(iter(row.answers), None)
    contest = replace(contest, question=row.input, gold=gold, round=contest.round + 1, row=row)
    return holder.candidate, contest, replace(training, asked=(*training.asked, row.id)), "again"


def start_plain(ctx: Context, champion: Candidate, rounds: Rounds = 10) -> Round:
    """As published: questions in turn, no gold answer, and every step is kept."""
    course = ctx.random.sample(ctx.rows, min(rounds, len(ctx.rows)))
    first = recipes.step_by_step(ctx, champion)
    return keep_always(ctx, first, Contest("", round=0), Training(rounds, course, Runner(first)))


def keep_always(ctx: Context, child: Candidate, contest: Contest, training: Training) -> Round:
    if contest.round == training.rounds:
        return child, contest, training, "done"
    ctx.report(round=contest.round + 1)
    row = training.course[contest.round % len(training.course)]
    contest = replace(contest, question=row.input, round=contest.round + 1, row=row)
    return child, contest, training, "again"
