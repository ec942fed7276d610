"""The one stage of a job that searches for nothing: scoring a candidate, or asking it."""

from dataclasses import replace
from statistics import fmean
from typing import Any

from burnish.errors import BudgetSpent, Stopped
from burnish.flows.job import Job
from burnish.nodes.program import answer_in
from burnish.nodes.scoring import Scorer
from burnish.nodes.statistics import score_interval
from burnish.tasks.candidate import Candidate


async def evaluate(job: Job, scorer: Scorer) -> dict[str, Any]:
    """Every temperature answers the same rows. The first side is the candidate as it is."""
    sides = [job.champion, *(_at(job.champion, degree) for degree in job.temperatures)]
    table = await scorer.sweep(sides, job.rows)
    if not table:
        return {"rows": 0}
    scores, *others = zip(*table, strict=True)
    values = [score.value for score in scores]
    means = [fmean(score.value for score in side) for side in others]
    return {
        "score": fmean(values),
        "interval": score_interval(values),
        "answer_tokens": fmean(score.answer.reply.tokens for score in scores),
        "rows": len(scores),
        "errors": sum(score.status == "error" for score in scores),
        "truncated": sum(score.status == "truncated" for score in scores),
        "by_temperature": [list(pair) for pair in zip(job.temperatures, means, strict=True)],
        "variation": fmean(abs(mean - means[0]) for mean in means[1:]) if means else None,
    }


def _at(candidate: Candidate, temperature: float) -> Candidate:
    decoding = replace(candidate.agent.decoding, temperature=temperature)
    return candidate.derive(f"temperature {temperature:g}", decoding=decoding)


async def ask(job: Job, scorer: Scorer) -> dict[str, Any]:
    try:
        reply = await scorer.program(job.champion, job.rows[0])
    except BudgetSpent as error:
        raise Stopped(f"{error}; raise it to go on") from None
    answer = answer_in(reply, job.champion.agent, job.task.spec.metric, job.task.metric)
    return {"answer": answer, "answer_tokens": reply.tokens}
