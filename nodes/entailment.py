"""What an entailment model measures: open answers, and what a rewritten message loses."""

from collections.abc import Sequence
from statistics import fmean

from burnish.models.calls import Reply
from burnish.models.entailment import Entailment
from burnish.tasks.answers import plain, stated
from burnish.tasks.metrics import Mark
from burnish.tasks.policy import Policy
from burnish.tasks.rows import Row


async def entailed(model: Entailment, threshold: float, reply: str, row: Row) -> Mark:
    """`metric: nli`. The context is no part of the premise, since it would entail the answer."""
    if not (answer := stated(reply) or reply):
        return Mark(0.0, None, "The reply is empty.")
    asked = [value for name, value in row.values.items() if name != row.longest]
    question = " ".join(asked) or row.input

    async def follows(premise: str, gold: str) -> bool:
        return await model.chance(premise, gold) > threshold

    for gold in row.answers:
        if plain(answer) == plain(gold) or await follows(answer, gold):
            return Mark(1.0, answer)
        if await follows(f"{question} {answer}", gold) and not await follows(question, gold):
            return Mark(1.0, answer)
    return Mark(0.0, answer)


async def fidelity(
    model: Entailment, policy: Policy | None, replies: Sequence[Reply]
) -> dict[str, float] | None:
    """How often a message and its rewrite entail each other: by row, and then over the rows."""
    rows = []
    for reply in replies:
        pairs = [
            (await model.follows(mail.text, mail.sent), await model.follows(mail.sent, mail.text))
            for mail in (turn.message for turn in reply.turns)
            if policy and mail and mail.sent and policy.formats[mail.format].rewrite
        ]
        if pairs:
            rows.append([*map(fmean, zip(*pairs, strict=True)), fmean(map(all, pairs))])
    if not rows:
        return None
    means = map(fmean, zip(*rows, strict=True))
    return dict(zip(("nl2fe", "f2nle", "bie"), means, strict=True)) | {"rows": len(rows)}
