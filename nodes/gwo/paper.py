"""The published procedure: each wolf answers one question a round, and a judge ranks them."""

from dataclasses import replace
from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from burnish.nodes.context import Context
from burnish.nodes.gwo import motion
from burnish.nodes.gwo.hunt import LEADERS, Hunt, Ranking, Rounds, Start, Wolves
from burnish.nodes.proposals import Proposal, rewrite
from burnish.nodes.race import Heat, Runner, score_answers
from burnish.nodes.recipes import step_by_step
from burnish.nodes.scoring import Answer, Score
from burnish.parallel import each
from burnish.tasks.candidate import Candidate

TEMPLATES = (
    "Note what is given and what is asked, then work from the one to the other.",
    "Split the task into small parts, settle each in turn, and put them together.",
    "Set aside details that do not bear on the question before you answer it.",
    "Reach an answer, check it by a second route, and correct it if the two differ.",
    "Take the shortest sound route to the answer, and say no more than it needs.",
    "Name the rule or idea that applies, then apply it to this case.",
    "Weigh the likely answers against the facts, and keep the one that fits them all.",
    "Explain it as you would to a careful beginner, and finish with the answer.",
    "Look for the mistake that a hasty reader would make, and avoid it.",
    "Start from what a right answer must satisfy, and work back to the facts.",
)


async def draw_pack(
    ctx: Context,
    champion: Candidate,
    wolves: Wolves = 5,
    rounds: Rounds = 10,
    questions: PositiveInt = 1,
    prompts: Literal["templates", "generated"] = "templates",
    max_tokens: tuple[PositiveInt, ...] = (),
    cot: bool = False,
) -> Start:
    base = step_by_step(ctx, champion) if cot else champion
    templates = ctx.random.sample(TEMPLATES, len(TEMPLATES))
    pack = []
    for n in range(wolves):
        changes = {}
        for agent in ctx.agents(champion):
            instruction, model = (
                f"{ctx.job(agent)}\n\n{templates[n % len(templates)]}",
                ctx.program.client_of(agent),
            )
            if prompts == "generated":
                proposal = await rewrite(ctx, instruction, agent=agent)
                instruction = instruction if proposal.dropped else proposal.text
            decoding = motion.draw(
                ctx.random, max_tokens or [model.model.reply_limit], model.refused
            )
            changes[agent] = {"instruction": instruction, "decoding": decoding}
        wolf = base.derive_each("drawn", changes)
        pack.append(Runner(replace(wolf, parents=(champion.id,))))
    hunt = Hunt(wolves, rounds, block=min(questions, len(ctx.rows)))
    return pack, _questions(ctx, pack, hunt), hunt


async def judge_answers(ctx: Context, answers: list[list[Answer]]) -> list[Score]:
    """The judge's marks. With gold answers, a right reply ranks above every wrong one."""

    async def judged(score: Score) -> Score:
        row, reply = score.answer.row, score.answer.reply
        if score.status != "scored" or (ctx.spec.metric == "judge" and not row.answers):
            return score
        merit = await ctx.judge.merit(reply.text, row)
        fitness = (2 * score.value + (merit.score or 0)) / 3
        return replace(score, mark=replace(merit, score=fitness))

    return await each(judged, await score_answers(ctx, answers), ctx.scorer.at_once)


def pick_leaders(ctx: Context, pack: list[Runner], scores: list[Score], hunt: Hunt) -> Ranking:
    scored = (Runner(wolf.candidate).with_scores(scores) for wolf in pack)
    pack = sorted(scored, key=lambda wolf: -wolf.mean)
    ctx.report(round=hunt.round, best=pack[0].mean)
    return pack, [], hunt, pack[0].candidate, "done" if hunt.round == hunt.rounds else "update"


async def follow_leaders(
    ctx: Context,
    pack: list[Runner],
    hunt: Hunt,
    rule: motion.Rule = "weighted_mean",
    sigma: NonNegativeFloat = 0.1,
) -> tuple[list[Runner], list[Heat], Hunt, list[Proposal]]:
    leaders = [wolf.candidate for wolf in pack[:LEADERS]]
    moved, proposals = [], []
    for rank, wolf in enumerate(runner.candidate for runner in pack):
        changes = {}
        for name in ctx.agents(wolf) if rank >= LEADERS or rule == "classic" else ():
            agent, theirs = wolf.agents[name], [leader.agents[name] for leader in leaders]
            instruction = agent.instruction
            if rank >= LEADERS:
                shown = [leader.instruction for leader in theirs]
                proposals.append(await rewrite(ctx, instruction, shown, agent=name))
                instruction = instruction if proposals[-1].dropped else proposals[-1].text
            decoding = motion.move(
                ctx.random,
                agent.decoding,
                [leader.decoding for leader in theirs],
                rule=rule,
                sigma=sigma,
                progress=hunt.round / hunt.rounds,
                refused=ctx.program.client_of(name).refused,
            )
            changes[name] = {"instruction": instruction, "decoding": decoding}
        moved.append(Runner(wolf.derive_each(rule, changes, *leaders) if changes else wolf))
    return moved, _questions(ctx, moved, hunt), replace(hunt, round=hunt.round + 1), proposals


def _questions(ctx: Context, pack: list[Runner], hunt: Hunt) -> list[Heat]:
    return [Heat(wolf.candidate, ctx.random.sample(ctx.rows, hunt.block)) for wolf in pack]
