"""A round's episodes, which move together one message at a time: classify, select, format, send.

To go one message further, the program runs again from its start with the choices made so far.
Its earlier calls are replayed from the journal, so only the new ones are paid for.
"""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Literal

from burnish.errors import BurnishError
from burnish.nodes.context import Context
from burnish.nodes.optimacs import discovery
from burnish.nodes.optimacs.discovery import NEW
from burnish.nodes.optimacs.records import Episode, Study
from burnish.nodes.programs import post
from burnish.nodes.scoring import Answer
from burnish.parallel import each
from burnish.tasks.policy import PLAIN, Policy
from burnish.tasks.transcript import Message

MOST_STEPS = 25
"""Later messages of an episode go as they are."""

Turn = Literal["message", "answered"]


class _Undecided(BurnishError):
    """The program has come to a message that has no format yet."""

    def __init__(self, mail: Message) -> None:
        super().__init__("the program is paused")
        self.mail = mail


async def deal_rows(ctx: Context, study: Study, policy: Policy) -> tuple[Study, list[Episode]]:
    """Each episode runs up to its first message. The course is left out, if rows can be spared."""
    spared = {row.id for row in study.course} if len(ctx.rows) >= 3 * len(study.course) else ()
    turns = Counter(study.dealt)
    deck = [row for row in ctx.random.sample(ctx.rows, len(ctx.rows)) if row.id not in spared]
    rows = sorted(deck, key=lambda row: turns[row.id])[: study.batch]
    study = replace(study, dealt=study.dealt + [row.id for row in rows])
    return study, await _advance(ctx, study, policy, [Episode(row) for row in rows])


async def classify_messages(
    ctx: Context, study: Study, policy: Policy, episodes: list[Episode]
) -> tuple[Policy, list[Episode]]:
    offer = discovery.type_offer(policy, study.grows)
    episodes = await _on_mail(ctx, episodes, lambda m: post.classify(ctx.model, policy, m, offer))
    unfit = [n for n, e in enumerate(episodes) if e.waiting and e.waiting.type == NEW]
    for n in unfit[: discovery.TRIES]:  # One at a time, so that each sees the last.
        if mail := episodes[n].waiting:
            policy, name = await discovery.add_type(ctx, policy, mail)
            episodes[n] = replace(episodes[n], waiting=replace(mail, type=name or NEW))

    async def again(mail: Message) -> Message:
        return await post.classify(ctx.model, policy, mail) if mail.type == NEW else mail

    return policy, await _on_mail(ctx, episodes, again)


async def format_messages(ctx: Context, policy: Policy, episodes: list[Episode]) -> list[Episode]:
    return await _on_mail(
        ctx, episodes, lambda mail: post.put_in_format(ctx.model, mail, policy.formats[mail.format])
    )


async def send_messages(
    ctx: Context, study: Study, policy: Policy, episodes: list[Episode]
) -> tuple[list[Episode], Turn]:
    moved = await _advance(ctx, study, policy, [e for e in episodes if e.waiting])
    turn: Turn = "message" if any(episode.waiting for episode in moved) else "answered"
    return [episode for episode in episodes if not episode.waiting] + moved, turn


async def _advance(
    ctx: Context, study: Study, policy: Policy, episodes: list[Episode]
) -> list[Episode]:
    candidate = study.champion.candidate.with_policy("", policy)

    async def run(episode: Episode) -> Episode:
        formats = {(step.receiver, step.number): step.format for step in episode.steps}

        async def choose(mail: Message) -> Message:
            if (key := (mail.receiver, mail.number)) not in formats and len(formats) < MOST_STEPS:
                raise _Undecided(mail)
            return replace(mail, format=formats.get(key, PLAIN))

        try:
            reply = await ctx.program(candidate, episode.row, choose)
        except _Undecided as pause:
            return replace(episode, waiting=pause.mail)
        score = await ctx.scorer.assess(Answer(candidate, episode.row, reply))
        return replace(episode, waiting=None, score=score.value, tokens=reply.tokens)

    return await each(run, episodes, ctx.scorer.at_once)


async def _on_mail(
    ctx: Context, episodes: list[Episode], work: Callable[[Message], Awaitable[Message]]
) -> list[Episode]:
    async def one(episode: Episode) -> Episode:
        return replace(episode, waiting=await work(episode.waiting)) if episode.waiting else episode

    return await each(one, episodes, ctx.scorer.at_once)
