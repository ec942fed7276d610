"""TGD: carry D's feedback from each chain back to the prompt that made it, and rewrite that."""

from dataclasses import dataclass, replace
from functools import partial

from pydantic import NonNegativeInt

from burnish.models.calls import Reply
from burnish.models.client import message
from burnish.nodes.context import Context
from burnish.nodes.proposals import Proposal, brief, is_about, propose
from burnish.nodes.quasi_gan.contest import CRITIC, FORGER, Contest, Critique, Forgery, Review
from burnish.parallel import each
from burnish.tasks.answers import visible
from burnish.tasks.candidate import Candidate

_TRACE = (
    "You trace a fault in an assistant's reply back to its system prompt. In one sentence, give "
    "the general habit that the prompt should ask for. It must help with any question, so mention "
    "nothing from this one."
)
_AIM = "that makes up for this lack, in at most three sentences and with no example"


@dataclass(frozen=True)
class Update:
    gradient: str
    """What should change in the prompt."""
    prompt: Proposal


async def descend(
    ctx: Context,
    candidate: Candidate,
    contest: Contest,
    sound: Reply,
    flawed: Forgery | None,
    critique: Critique | Review | None,
    gradients: bool = True,
    memory: NonNegativeInt = 3,
) -> tuple[Candidate, Contest, dict[str, Update]]:
    """Without `gradients`, only G1's prompt is rewritten, straight from the feedback.

    Where G1 is a program, each round's feedback goes to the next of its agents.
    """
    if critique is None:
        skipped = Update("", Proposal("", "the critique was malformed"))
        return candidate, contest, {"g1": skipped}
    agents = ctx.agents(candidate)
    candidate = candidate.at(agents[(contest.round - 1) % len(agents)])
    turn = sound.last_turn(candidate.name)
    instruction, advice = candidate.agent.instruction, critique.how_to_improve_the_solution
    feedback = " ".join([*critique.weaknesses, advice])
    chain = visible(turn.output if turn else sound.text) if gradients else None
    remembered = (*contest.memory, advice)[-memory:] if memory else ()
    # For each player: its first prompt, its present one, the feedback, and the chain that drew it.
    steps = {"g1": (ctx.job(candidate.name), instruction, feedback, chain)}
    if gradients and flawed and isinstance(critique, Critique):
        steps["g2"] = FORGER, contest.forger, critique.how_to_make_the_decoy_subtler, flawed.chain
    if gradients:
        found = " ".join(remembered or [advice])
        steps["d"] = CRITIC, contest.critic, f"A sharper eye for faults like these: {found}", None
    update = partial(_update, ctx, ctx.random.getrandbits(31))
    done = await each(lambda step: update(*step), list(steps.values()), len(steps))
    updates = dict(zip(steps, done, strict=True))
    if is_about(updates["g1"].prompt, contest.question, instruction, ctx.rows):
        narrow = replace(updates["g1"].prompt, dropped="it is about one training row")
        updates["g1"] = replace(updates["g1"], prompt=narrow)
    new = {"g1": instruction, "g2": contest.forger, "d": contest.critic}
    new |= {player: u.prompt.text for player, u in updates.items() if not u.prompt.dropped}
    return (
        candidate.derive("textual gradient" if gradients else "feedback", instruction=new["g1"]),
        replace(contest, forger=new["g2"], critic=new["d"], memory=remembered),
        updates,
    )


async def _update(
    ctx: Context, draw: int, job: str, prompt: str, feedback: str, chain: str | None
) -> Update:
    """With no chain, the feedback itself is the gradient."""
    gradient = feedback
    if chain is not None:
        material = f"The system prompt:\n{prompt}\n\nThe reply:\n{chain}\n\nThe fault:\n{feedback}"
        turns = [message("system", _TRACE), message("user", material)]
        reply = await ctx.teacher.complete(turns, brief(ctx, 0.0))
        if reply.truncated or not (gradient := visible(reply.text)):
            return Update(gradient, Proposal("", reply.error or "the gradient was malformed"))
    lesson = [f"What it lacks:\n{gradient}"]
    return Update(gradient, await propose(ctx, job, prompt, lesson, _AIM, draw))
