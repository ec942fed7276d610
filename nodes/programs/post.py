"""Between one agent and the next: classify a message, choose its format, and put it in that."""

import json
from collections.abc import Mapping
from dataclasses import replace
from random import Random

from burnish.models.client import Client, json_object, message
from burnish.nodes.programs.prompts import one_of
from burnish.tasks.answers import Labels, visible
from burnish.tasks.candidate import Decoding
from burnish.tasks.policy import ANYONE, PLAIN, Cell, Cells, Format, Policy
from burnish.tasks.transcript import Message

EXCERPT = 1000
"""The characters of a message by which it is classified."""


async def pick(
    model: Client, job: str, options: Mapping[str, str], material: str
) -> tuple[str, int]:
    """The option that a model names, or else the first; and the tokens that it took."""
    if len(options) == 1:
        return next(iter(options)), 0
    listed = "".join(f"\n- {name}: {text}" for name, text in options.items())
    system = f'{job} Reply in JSON, with "answer" set to one of these names:{listed}'
    turns = [message("system", system), message("user", material)]
    decoding = Decoding(0.0, max_tokens=48 if model.model.local else None)
    reply = await model.complete(turns, decoding, schema=one_of(list(options)))
    said = (json_object(reply.text) or {}).get("answer", visible(reply.text))
    named = Labels(options).read(said if isinstance(said, str) else json.dumps(said))
    return named or next(iter(options)), reply.tokens


def envelope(policy: Policy, mail: Message, *, text: bool = True) -> str:
    """A message as it is shown to a model that decides about it."""
    lines = [
        f"{side}: {name}" + (f" ({policy.roles[name]})" if name in policy.roles else "")
        for side, name in (("From", mail.sender), ("To", mail.receiver))
    ]
    if mail.type in policy.types:
        lines.append(f"Type: {mail.type} ({policy.types[mail.type]})")
    return "\n".join([*lines, f"Message:\n{mail.text[:EXCERPT]}"] if text else lines)


async def classify(
    model: Client, policy: Policy, mail: Message, more: Mapping[str, str] | None = None
) -> Message:
    job = "Say which type of task a message between agents sets its receiver."
    name, tokens = await pick(model, job, {**policy.types, **(more or {})}, envelope(policy, mail))
    return replace(mail, type=name, tokens=mail.tokens + tokens)


async def suggest_format(
    model: Client, policy: Policy, material: str, more: Mapping[str, str] | None = None
) -> tuple[str, int]:
    job = "Choose the format that will best help a message's receiver, in the fewest words."
    options = {
        name: one.guide if one.rewrite or name == PLAIN else f"ask for a reply as {one.guide}"
        for name, one in policy.formats.items()
    }
    return await pick(model, job, {**options, **(more or {})}, material)


def cells_of(policy: Policy, receiver: str, kind: str | None) -> Cells:
    """One for every format, even if it has not been tried."""
    known = (policy.cells.get(receiver) or policy.cells.get(ANYONE, {})).get(kind or "", {})
    return {name: known.get(name, Cell()) for name in policy.formats}


def rarity(cells: Cells) -> dict[str, float]:
    """The paper's 1 - n/N for each format, scaled so that the chances sum to 1."""
    total = sum(cell.visits for cell in cells.values()) or 1
    weights = {name: 1 - cell.visits / total for name, cell in cells.items()}
    whole = sum(weights.values())
    return {name: weight / whole if whole else 1.0 for name, weight in weights.items()}


async def choose(model: Client, policy: Policy, mail: Message) -> Message:
    """As at inference. Where every type has the same format, nothing is classified."""
    if policy.chooser == "table":
        choices = policy.choices_for(mail.receiver)
        if len(formats := set(choices.values())) <= 1:
            return replace(mail, format=next(iter(formats), PLAIN))
        mail = await classify(model, policy, mail)
        return replace(mail, format=choices.get(str(mail.type), PLAIN))
    mail = await classify(model, policy, mail) if policy.types else mail
    random = Random(mail.text)
    if policy.chooser == "llm_or_rare" and random.random() < 0.5:
        chances = rarity(cells_of(policy, mail.receiver, mail.type))
        return replace(mail, format=random.choices(list(chances), list(chances.values()))[0])
    name, tokens = await suggest_format(model, policy, envelope(policy, mail))
    return replace(mail, format=name, tokens=mail.tokens + tokens)


async def put_in_format(model: Client, mail: Message, shape: Format) -> Message:
    """A rewrite that fails or is cut off is not sent: the message goes as it was."""
    if mail.format == PLAIN:
        return mail
    if not shape.rewrite:
        return replace(mail, sent=f"{mail.text}\n\nWrite your reply as {shape.guide}.")
    system = (
        f"Rewrite the message as {shape.guide}. Keep every fact, number and question. Do not "
        "answer it, and add nothing. Reply with the rewritten message alone."
    )
    turns = [message("system", system), message("user", f"The message:\n{mail.text}")]
    reply = await model.complete(turns, Decoding(0.0, max_tokens=model.model.reply_limit))
    sent = None if reply.truncated else visible(reply.text) or None
    return replace(mail, sent=sent, tokens=mail.tokens + reply.tokens)
