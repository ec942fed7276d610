"""Choose the formats to try for the messages that are waiting."""

from collections import defaultdict
from dataclasses import replace
from typing import Annotated, get_args

from pydantic import AfterValidator, Field, NonNegativeFloat

from burnish.nodes.context import Context
from burnish.nodes.optimacs import discovery
from burnish.nodes.optimacs.behaviour import Behaviour
from burnish.nodes.optimacs.discovery import NEW, record_of
from burnish.nodes.optimacs.records import Episode, Step, Study
from burnish.nodes.optimacs.strategies import PER_TYPE, Drawn, Strategy, draw, shown_to_llm
from burnish.nodes.programs import post
from burnish.parallel import each
from burnish.tasks.policy import PLAIN, Policy
from burnish.tasks.transcript import Message


def _some(weights: tuple[float, ...]) -> tuple[float, ...]:
    if not any(weights):
        raise ValueError("one of the weights must be above 0")
    return weights


Weights = Annotated[
    tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat], AfterValidator(_some)
]


async def select_formats(
    ctx: Context,
    study: Study,
    policy: Policy,
    episodes: list[Episode],
    weights: Weights = (0.5, 0.25, 0.25),
    epsilon: Annotated[float, Field(ge=0, le=1)] = 0.1,
    temperature: NonNegativeFloat = 0.0,
    per_message: bool = False,
    strategies: Annotated[tuple[Strategy, ...], Field(min_length=1)] = PER_TYPE,
) -> tuple[Policy, list[Episode]]:
    """In a program, one format for each message. For a single agent, one for each strategy.

    Unless `per_message`, the LLM sees only a message's type, so equal types share its call.
    """
    selector, behaviour = _Selector(ctx, study, policy), Behaviour(weights, epsilon, temperature)

    def questions(mail: Message) -> list[str]:
        if not ctx.spec.program:
            return [shown_to_llm(s, policy, mail) for s in strategies if s not in get_args(Drawn)]
        cells = post.cells_of(policy, mail.receiver, mail.type)
        return [post.envelope(policy, mail, text=per_message) + record_of(cells)] * bool(weights[1])

    mails = [episode.waiting for episode in episodes if episode.waiting]
    await selector.ask({question: mail for mail in mails for question in questions(mail)})
    onward = []
    for episode in episodes:
        if not (mail := episode.waiting):
            onward.append(episode)
            continue
        proposals = [selector.proposals[question] for question in questions(mail)]
        if ctx.spec.program:
            steps = [selector.sample(mail, behaviour, next(iter(proposals), None))]
        else:
            steps = selector.gather(mail, strategies, proposals)
        onward += (
            replace(episode, steps=(*episode.steps, s), waiting=replace(mail, format=s.format))
            for s in steps
        )
    return selector.policy, onward


class _Selector:
    def __init__(self, ctx: Context, study: Study, policy: Policy) -> None:
        self.ctx, self.study, self.policy = ctx, study, policy
        self.proposals: dict[str, str] = {}

    async def ask(self, questions: dict[str, Message]) -> None:
        ctx, policy, grows = self.ctx, self.policy, self.study.grows
        names = await each(
            lambda text: discovery.proposal(ctx, policy, text, grows),
            [*questions],
            ctx.scorer.at_once,
        )
        self.proposals = dict(zip(questions, names, strict=True))
        invented: list[str] = []
        for text in [text for text, name in self.proposals.items() if name == NEW]:
            if len(invented) < discovery.TRIES:
                self.policy, name = await discovery.add_format(ctx, self.policy, questions[text])
                invented.append(name or PLAIN)
            self.proposals[text] = invented[-1]

    def sample(self, mail: Message, behaviour: Behaviour, proposal: str | None) -> Step:
        chances = behaviour.chances(post.cells_of(self.policy, mail.receiver, mail.type), proposal)
        (name,) = self.ctx.random.choices(list(chances), list(chances.values()))
        return Step(mail.receiver, str(mail.type), name, chances[name], number=mail.number)

    def gather(
        self, mail: Message, strategies: tuple[Strategy, ...], proposals: list[str]
    ) -> list[Step]:
        """Plain is always tried, so that each other format has it to compare with."""
        votes: dict[str, list[str]] = defaultdict(list)
        asked = iter(proposals)
        for strategy in strategies:
            drawn = strategy in get_args(Drawn)
            name = draw(strategy, self.policy, mail, self.ctx.random) if drawn else next(asked)
            votes[name].append(strategy)
        votes.setdefault(PLAIN, [])
        return [Step(mail.receiver, str(mail.type), f, None, (*by,)) for f, by in votes.items()]
