"""G1, G2 and D. The teacher plays the last two."""

from burnish.models.calls import Reply
from burnish.models.client import message
from burnish.nodes.context import Context
from burnish.nodes.proposals import brief
from burnish.nodes.quasi_gan.contest import Contest, Critique, Forgery, Review
from burnish.nodes.quasi_gan.flaws import FLAWS, scheduled
from burnish.tasks.answers import visible
from burnish.tasks.candidate import Candidate
from burnish.tasks.rows import Row


async def argue_soundly(ctx: Context, candidate: Candidate, contest: Contest) -> Reply:
    return await ctx.scorer.program(candidate, contest.row or Row.of(contest.question))


async def argue_falsely(ctx: Context, contest: Contest, schedule: bool = True) -> Forgery | None:
    """Without the schedule, it plants one kind of error, drawn at random."""
    flaws = scheduled(contest.round) if schedule else (ctx.random.choice(list(FLAWS)),)
    system = f"{contest.forger}\n\nIn it, {', and '.join(FLAWS[flaw] for flaw in flaws)}."
    turns = [message("system", system), message("user", contest.question)]
    reply = await ctx.teacher.complete(turns, brief(ctx, 0.7), sample=contest.round)
    return Forgery(chain, flaws) if (chain := visible(reply.text)) else None


def stay_silent(contest: Contest) -> Forgery | None:
    """In place of G2, for the ablation that has none."""
    return None


async def discriminate(
    ctx: Context, contest: Contest, sound: Reply, flawed: Forgery | None
) -> Critique | Review | None:
    """None if the critique is malformed. Its text is in `llm_calls` all the same."""
    if sound.error:
        return None
    cut = "\n(It was cut off here for being too long.)" * sound.truncated
    steps = [f"{turn.agent}: {turn.output}" for turn in sound.turns[:-1]]
    solution = "\n".join([*steps, visible(sound.text) or "(nothing)"])
    parts = {
        "The question": contest.question,
        "The right answer": contest.gold,
        "The solution to review": solution + cut,
        "A decoy, written to mislead": flawed and flawed.chain,
    }
    material = "\n\n".join(f"{name}:\n{text}" for name, text in parts.items() if text)
    material += "\n\nReview the solution, with one short sentence for each point."
    # Beside the question, a small model would copy its memory out as new feedback.
    earlier = "".join(f"\n- {advice}" for advice in contest.memory)
    system = contest.critic + (earlier and f"\n\nYour advice on other solutions was:{earlier}")
    turns = [message("system", system), message("user", material)]
    return await ctx.teacher.structured(turns, Critique if flawed else Review, brief(ctx, 0.0, 2))
