from burnish.nodes.context import Context
from burnish.nodes.proposals import propose
from burnish.nodes.race import Runner
from burnish.tasks.candidate import Candidate


def begin(first: Candidate) -> tuple[list[Candidate], list[Runner]]:
    return [first], []


async def score(ctx: Context, one: Candidate, rows: int = 20) -> Runner:
    return Runner(one).with_scores(await ctx.scorer.score(one, ctx.rows[:rows]))


def rank(ctx: Context, board: list[Runner], scored: list[Runner]) -> tuple[list[Runner], Candidate]:
    board = sorted(board + scored, key=lambda runner: -runner.mean)[:5]
    ctx.report(best=board[0].mean)
    return board, board[0].candidate


async def suggest(ctx: Context, board: list[Runner], count: int) -> list[Candidate]:
    shown = [f"This scored {r.mean:.0%}:\n{r.candidate.agent.instruction}" for r in board[::-1]]
    job, aim, batch = ctx.spec.prompt, "that would score higher than all of these", []
    for _ in range(count):
        proposal = await propose(ctx, job, job, shown, aim, sample=ctx.random.getrandbits(31))
        if not proposal.dropped:
            batch.append(board[0].candidate.derive("opro", instruction=proposal.text))
    return batch
