"""The teacher's part: it names new task types and formats, and proposes a format to try."""

import re
from collections.abc import Mapping
from dataclasses import replace

from pydantic import BaseModel

from burnish.models.client import message
from burnish.nodes.context import Context
from burnish.nodes.programs.post import envelope, suggest_format
from burnish.nodes.proposals import brief
from burnish.tasks.policy import Cells, Format, Policy
from burnish.tasks.transcript import Message

NEW = "new"
MOST_TYPES, MOST_FORMATS = 8, 20
LONGEST_DESCRIPTION = 200


class Named(BaseModel):
    name: str
    description: str


def type_offer(policy: Policy, grows: bool) -> dict[str, str]:
    return {NEW: "none of the others fits"} if grows and len(policy.types) < MOST_TYPES else {}


async def add_type(ctx: Context, policy: Policy, mail: Message) -> tuple[Policy, str]:
    """With the name of the message's type, which is the first one if the teacher finds none."""
    job = (
        "Name the type of task that this message sets its receiver, in two or three words that "
        "would fit many other messages. Describe that type in one short sentence."
    )
    if type_offer(policy, True) and (named := await _name(ctx, job, policy.types, policy, mail)):
        name, description = named
        return replace(
            policy, types=policy.types | {name: policy.types.get(name, description)}
        ), name
    return policy, next(iter(policy.types), "")


async def add_format(ctx: Context, policy: Policy, mail: Message) -> tuple[Policy, str]:
    job = (
        "Name a format, such as a notation or a layout, in which messages like this one would be "
        "clearer to their receiver. Describe the format, and not the message, in a few words."
    )
    if len(policy.formats) < MOST_FORMATS and (
        named := await _name(ctx, job, policy.formats, policy, mail)
    ):
        name, guide = named
        shape = policy.formats.get(name, Format(f"{name.replace('_', ' ')} ({guide})"))
        return replace(policy, formats=policy.formats | {name: shape}), name
    return policy, next(iter(policy.formats))


async def _name(
    ctx: Context, job: str, known: Mapping[str, object], policy: Policy, mail: Message
) -> tuple[str, str] | None:
    taken = f" These are known already: {', '.join(known)}." if known else ""
    shown = envelope(policy, replace(mail, type=None))
    turns = [message("system", job + taken), message("user", shown)]
    if not (named := await ctx.teacher.structured(turns, Named, brief(ctx, 0.0))):
        return None
    name = "_".join(re.findall(r"[^\W_]+", named.name.casefold())[:4])[:40]
    description = " ".join(named.description.split())[:LONGEST_DESCRIPTION]
    return (name, description) if name not in ("", NEW) and description else None


def record_of(cells: Cells) -> str:
    """Pass rates and overuse, as the teacher sees them."""
    tried = {name: cell for name, cell in cells.items() if cell.visits}
    rates = ", ".join(f"{n} {c.wins / c.visits:.0%} of {c.visits}" for n, c in tried.items())
    fair = sum(cell.visits for cell in tried.values()) / len(cells)
    overused = ", ".join(name for name, cell in tried.items() if cell.visits > 2 * fair)
    lines = {"Pass rates so far": rates, "Overused, so prefer others": overused}
    return "".join(f"\n{title}: {text}" for title, text in lines.items() if text)


async def proposal(ctx: Context, policy: Policy, material: str, grows: bool) -> str:
    """A format's name, or NEW."""
    offer = {NEW: "invent another"} if grows and len(policy.formats) < MOST_FORMATS else {}
    return (await suggest_format(ctx.teacher, policy, material, offer))[0]
