"""The teacher's part: it names new task types and formats, and proposes a format to try."""

import re
from dataclasses import replace

from pydantic import BaseModel

from burnish.models.client import message
from burnish.nodes.context import Context
from burnish.nodes.programs.post import envelope, suggest_format
from burnish.nodes.proposals import brief, taken_words
from burnish.tasks.policy import Cells, Format, Policy
from burnish.tasks.transcript import Message

NEW = "new"
MOST_TYPES, MOST_FORMATS = 8, 20
LONGEST_DESCRIPTION = 160
TRIES = 2
"""How often in one step the teacher is asked for something new."""

_EXAMPLE_SKILL = "weighing two options"
_EXAMPLE = [
    message("user", "From: buyer\nTo: adviser\nMessage:\nShould we lease the van or buy it?"),
    message(
        "assistant", f'{{"kind_of_task": "comparison", "skill_that_it_needs": "{_EXAMPLE_SKILL}"}}'
    ),
]


class TaskType(BaseModel):
    kind_of_task: str
    skill_that_it_needs: str


class Notation(BaseModel):
    notation: str
    how_that_notation_is_laid_out: str


def type_offer(policy: Policy, grows: bool) -> dict[str, str]:
    return {NEW: "none of the others fits"} if grows and len(policy.types) < MOST_TYPES else {}


async def add_type(ctx: Context, policy: Policy, mail: Message) -> tuple[Policy, str | None]:
    """With the name of the message's type, unless the teacher gives none that can be used."""
    job = (
        "Name the type of task that the message sets its receiver, and describe that type in a few "
        "words. It must fit many other messages, so mention nothing from this one."
    )
    full = len(policy.types) >= MOST_TYPES
    if full or not (named := await _name(ctx, job, TaskType, policy, mail)):
        return policy, None
    name, description = named
    types = policy.types | {name: policy.types.get(name, description)}
    return replace(policy, types=types), name


async def add_format(ctx: Context, policy: Policy, mail: Message) -> tuple[Policy, str | None]:
    job = (
        "Name a notation or layout in which such messages would be clearer, and describe it in a "
        "few words. Mention nothing from this message. "
        f"These are taken: {', '.join(policy.formats)}."
    )
    full = len(policy.formats) >= MOST_FORMATS
    if full or not (named := await _name(ctx, job, Notation, policy, mail)):
        return policy, None
    name, layout = named
    shape = policy.formats.get(name, Format(f"{name.replace('_', ' ')} ({layout})"))
    return replace(policy, formats=policy.formats | {name: shape}), name


async def _name(
    ctx: Context, job: str, shape: type[BaseModel], policy: Policy, mail: Message
) -> tuple[str, str] | None:
    """A small teacher tends to retell the message, or to copy the example or the schema."""
    turns = [
        message("system", job),
        *(_EXAMPLE if shape is TaskType else ()),
        message("user", envelope(policy, replace(mail, type=None))),
    ]
    if not (reply := await ctx.teacher.structured(turns, shape, brief(ctx, 0.0))):
        return None
    title, description = (" ".join(text.split()) for text in reply.model_dump().values())
    name = "_".join(re.findall(r"[^\W_]+", title.casefold())[:4])[:40]
    retold = taken_words(f"{title} {description}", mail.text, job, ctx.rows)
    unfit = name in ("", NEW, "notation") or "kind_of_task" in name
    unfit = unfit or description in ("", _EXAMPLE_SKILL)
    if unfit or len(description) > LONGEST_DESCRIPTION or len(retold) > 1 or name in retold:
        return None
    return name, description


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
