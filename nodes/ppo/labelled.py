"""A labelled row as an episode of one step, whose actions are the labels."""

from collections.abc import Sequence
from random import Random

from burnish.nodes.context import Context
from burnish.nodes.ppo.records import Course
from burnish.tasks.rows import Row

CHARACTERS = 48_000
"""The rows of one update hold about this many, which bounds what a kill can lose."""


def actions(ctx: Context) -> tuple[str, ...]:
    """One spelling of each label."""
    spellings = sorted({answer for row in ctx.rows for answer in row.answers})
    return tuple({ctx.metric.read(answer): answer for answer in spellings}.values())


def right_actions(ctx: Context, rows: Sequence[Row], choices: Sequence[str]) -> list[list[int]]:
    numbers = {ctx.metric.read(choice): n for n, choice in enumerate(choices)}
    return [sorted({numbers[ctx.metric.read(answer)] for answer in row.answers}) for row in rows]


def deal(rows: Sequence[Row], course: Course) -> list[Row]:
    """Every row comes once before any comes again."""
    size = sum(len(row.input) + len(row.answers[0]) for row in rows)
    hands = min(len(rows), -(-size // CHARACTERS))
    round_, hand = divmod(course.made, hands)
    return Random(f"{course.setup.seed}/{round_}").sample(rows, len(rows))[hand::hands]
