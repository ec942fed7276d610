"""Refining one question at answer time, where there is no gold answer to see."""

from dataclasses import replace
from typing import Literal

from pydantic import PositiveInt

from burnish.models.calls import Reply
from burnish.nodes.context import Context
from burnish.nodes.quasi_gan.contest import Contest, Critique, Review
from burnish.nodes.quasi_gan.players import argue_soundly
from burnish.tasks.candidate import Candidate


def pose(question: str) -> Contest:
    return Contest(question)


def accept_or_revise(critique: Critique | Review | None) -> Literal["accept", "revise"]:
    return "revise" if critique and not critique.final_answer_is_right else "accept"


async def try_again(
    ctx: Context, child: Candidate, contest: Contest, sound: Reply, rounds: PositiveInt = 2
) -> tuple[Candidate, Contest, Reply, Literal["again", "done"]]:
    """The answer under the new prompt. If that fails or is cut off, the last one stands."""
    reply = await argue_soundly(ctx, child, contest)
    if (reply.error or reply.truncated) and not sound.truncated:
        return child, contest, sound, "done"
    following = replace(contest, round=contest.round + 1)
    return child, following, reply, "again" if contest.round < rounds else "done"
