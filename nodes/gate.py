"""The paired test of a run's winner against the champion, on held-out rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from burnish.models.budget import MOST_FOR_GATE
from burnish.nodes.program import Pools
from burnish.nodes.scoring import Score, Scorer
from burnish.nodes.statistics import gain_interval, p_value
from burnish.tasks.candidate import Candidate
from burnish.tasks.rows import Row
from burnish.tasks.spec import Budget
from burnish.tasks.task import Task

FOR_RETRIES = 1.05


@dataclass(frozen=True)
class Verdict:
    passed: bool = False
    verdict: str = "Not promoted: the budget left nothing for the held-out rows."
    baseline: float | None = None
    score: float | None = None
    rows: int = 0
    fixed: int = 0
    broken: int = 0
    interval: tuple[float, float] | None = None
    p_value: float = 1.0
    alpha: float = 0.0
    errors: int = 0
    truncated: int = 0
    baseline_tokens: float | None = None
    answer_tokens: float | None = None


def calls_per_score(task: Task) -> int:
    return 2 if task.spec.metric == "judge" else 1


def plan_gate(
    task: Task, budget: Budget, champion: Candidate, pools: Pools
) -> tuple[list[Row], int]:
    """A stable sample of the held-out rows that fits the budget, and the calls to keep for it."""
    per_row = (2 * calls_per_score(task) + champion.agent.samples - 1) * FOR_RETRIES
    count = task.spec.gate.rows
    if calls := budget.calls:
        count = min(count, max(1, int(MOST_FOR_GATE * calls / per_row)))
    rows = unseen(task.split.test, champion, pools)[:count]
    return rows, math.ceil(len(rows) * per_row)


def unseen(rows: Sequence[Row], champion: Candidate, pools: Pools) -> list[Row]:
    """Leave out rows that the champion learnt from before the user moved them to the test side."""
    agent = champion.agent
    shown = {demo.key for demo in (*agent.demos, *(pools(agent.pool).demos if agent.pool else ()))}
    return [row for row in rows if row.key not in shown]


async def gate(
    scorer: Scorer, champion: Candidate, winner: Candidate, rows: Sequence[Row], alpha: float
) -> Verdict:
    sides = [champion] if winner == champion else [champion, winner]
    return decide(await scorer.sweep(sides, rows), alpha)


def decide(table: Sequence[Sequence[Score]], alpha: float) -> Verdict:
    """A row on which the champion failed is left out. The winner's failures count against it."""
    pairs = [(group[0], group[-1]) for group in table if group[0].status != "error"]
    if not pairs:
        return Verdict()
    gains = [new.value - old.value for old, new in pairs]
    tested, p = len(table[0]) > 1, p_value(gains)
    passed = tested and p < alpha and sum(gains) > 0
    return Verdict(
        passed=passed,
        verdict=_in_words(tested, fmean(gains), p < alpha, len(pairs)),
        baseline=fmean(old.value for old, _ in pairs),
        score=fmean(new.value for _, new in pairs),
        rows=len(pairs),
        fixed=sum(gain > 0 for gain in gains),
        broken=sum(gain < 0 for gain in gains),
        interval=gain_interval(gains, alpha) if tested else None,
        p_value=p,
        alpha=alpha if tested else 0.0,
        errors=sum(score.status == "error" for group in table for score in group),
        truncated=sum(score.status == "truncated" for group in table for score in group),
        baseline_tokens=fmean(old.answer.reply.tokens for old, _ in pairs),
        answer_tokens=fmean(new.answer.reply.tokens for _, new in pairs),
    )


def _in_words(tested: bool, gain: float, significant: bool, rows: int) -> str:
    if not tested:
        return "No improvement: the search found nothing better than the champion."
    points = f"{abs(gain) * 100:.1f} points"
    if gain > 0 and significant:
        return f"Promoted: {points} better on {rows} held-out rows, too much to be chance."
    if gain > 0:
        return f"Not promoted: {points} better on {rows} held-out rows, which could be chance."
    result = f"is {points} worse than" if gain else "ties with"
    return f"No improvement: the winner {result} the champion on {rows} held-out rows."
