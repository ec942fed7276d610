"""The paired test of a run's winner against the champion, on held-out rows."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from burnish.models.budget import MOST_FOR_GATE
from burnish.nodes.scoring import Score
from burnish.nodes.statistics import chance_of_keeping_up, gain_interval, p_value
from burnish.tasks.candidate import Candidate
from burnish.tasks.rows import Row
from burnish.tasks.spec import Budget, Gate
from burnish.tasks.task import Task

FOR_RETRIES = 1.05


@dataclass(frozen=True)
class Verdict:
    passed: Literal["gain", "saving"] | None = None
    verdict: str = "Not promoted: the budget left nothing for the held-out rows."
    """If it passed, only the finding: whether it is promoted is settled afterwards."""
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
    baseline_episodes: dict[str, float] | None = None
    episodes: dict[str, float] | None = None


def plan_gate(
    task: Task, budget: Budget, champion: Candidate, learnt: Collection[str], calls_per_score: float
) -> tuple[list[Row], int]:
    """A stable sample of the held-out rows that fits the budget, and the calls to keep for it."""
    votes = sum(agent.samples - 1 for agent in champion.agents.values())
    per_row = (2 * calls_per_score + votes) * FOR_RETRIES
    count = task.spec.gate.rows
    if calls := budget.calls:
        count = min(count, max(1, int(MOST_FOR_GATE * calls / per_row)))
    rows = unseen(task.split.test, learnt)[:count]
    return rows, math.ceil(len(rows) * per_row)


def unseen(rows: Sequence[Row], learnt: Collection[str]) -> list[Row]:
    """Leave out rows that the champion learnt from before the user moved them to the test side."""
    return [row for row in rows if row.key not in learnt]


def episode_means(scores: Iterable[Score]) -> dict[str, float] | None:
    """The mean steps, return and other measures, if these are scores of episodes."""
    if not (ends := [end for score in scores if (end := score.answer.reply.outcome)]):
        return None
    each = [{"steps": end.steps, "return": end.reward} | end.measures for end in ends]
    return {name: fmean(one[name] for one in each if name in one) for name in each[0]}


def much_cheaper(tokens: float, baseline_tokens: float, rule: Gate) -> bool:
    return tokens < baseline_tokens and tokens <= (1 - rule.saving) * baseline_tokens


def decide(table: Sequence[Sequence[Score]], alpha: float, rule: Gate) -> Verdict:
    """A row on which the champion failed is left out. The winner's failures count against it.

    Each group holds the champion's score on a row, and then the winner's if it is being tested.
    """
    pairs = [(group[0], group[-1]) for group in table if group[0].status != "error"]
    if not pairs:
        return Verdict()
    gains = [new.value - old.value for old, new in pairs]
    before, after = (
        fmean(s.answer.reply.tokens for s in side) for side in zip(*pairs, strict=True)
    )
    facts = Verdict(
        verdict="No improvement: the search found nothing better than the champion.",
        baseline=fmean(old.value for old, _ in pairs),
        score=fmean(new.value for _, new in pairs),
        rows=len(pairs),
        errors=sum(score.status == "error" for group in table for score in group),
        truncated=sum(score.status == "truncated" for group in table for score in group),
        baseline_tokens=before,
        answer_tokens=after,
        baseline_episodes=episode_means(old for old, _ in pairs),
        episodes=episode_means(new for _, new in pairs),
    )
    if len(table[0]) == 1:
        return facts
    tested = replace(
        facts,
        fixed=sum(gain > 0 for gain in gains),
        broken=sum(gain < 0 for gain in gains),
        interval=gain_interval(gains, 0.05),
        p_value=p_value(gains),
        alpha=alpha,
    )
    gain, rows = fmean(gains), f"on {len(pairs)} held-out rows"
    points = f"{abs(gain) * 100:.1f} points"
    if gain > 0 and tested.p_value < alpha:
        finding = f"{points} better {rows}, too much to be chance."
        return replace(tested, passed="gain", verdict=finding)
    if much_cheaper(after, before, rule):
        cheaper = f"{1 - after / before:.0%} fewer tokens per answer"
        within = f"to be at most {rule.margin * 100:g} points worse {rows}."
        if (p := 2 * chance_of_keeping_up(gains, rule.margin)) < alpha:
            finding = f"{cheaper}, and shown {within}"
            return replace(tested, passed="saving", p_value=p, verdict=finding)
        if gain > -rule.margin:
            return replace(tested, verdict=f"Not promoted: {cheaper}, but not shown {within}")
    if gain > 0:
        finding = f"Not promoted: {points} better {rows}, which could be chance."
        return replace(tested, verdict=finding)
    result = f"is {points} worse than" if gain else "ties with"
    return replace(tested, verdict=f"No improvement: the winner {result} the champion {rows}.")
