"""What a job would cost, and what its gate could show."""

from burnish.flows.job import Job
from burnish.flows.results import Estimate
from burnish.nodes import spending
from burnish.storage.gate_tests import uses


def estimate(job: Job) -> Estimate:
    spec, split, calls = job.task.spec, job.task.split, job.planned_calls
    tokens, dollars = job.per_call
    keys = [row.key for row in job.rows]
    alpha = spending.level(spec.gate.alpha, uses(job.home, spec.name, keys))
    return Estimate(
        task=spec.name,
        methods=[method.spec.name for method in job.methods],
        agents=list(job.seed.agents) if spec.program else [],
        train_rows=len(split.train),
        test_rows=len(split.test),
        gate_rows=len(keys),
        alpha=alpha,
        smallest_gain=spending.smallest_gain(len(keys), alpha),
        likely_gain=spending.likely_gain(len(keys), alpha),
        calls=calls,
        tokens=round(calls * tokens),
        dollars=dollars and calls * dollars,
        example=split.train[0].input,
        notes=job.notes,
    )
