"""Around the gate: whether a winner is worth a test, at what level, and what follows from it."""

from dataclasses import replace
from functools import partial
from statistics import fmean

from burnish.flows.job import Job
from burnish.flows.results import RunResult
from burnish.nodes import spending
from burnish.nodes.gate import much_cheaper, unseen
from burnish.nodes.statistics import chance_of_lead
from burnish.storage.gate_tests import reserve
from burnish.storage.journal import Journal
from burnish.storage.query import Record
from burnish.storage.runs import then_and_now
from burnish.storage.versions import promote
from burnish.tasks.candidate import Candidate
from burnish.tasks.rows import Row

FALL_BY_CHANCE = 0.01
FEW_SHARED = 10
"""On fewer rows than this, the search has said nothing, as when a chain's methods share none."""
IN_SWEEP = "Passed, in a sweep that promotes only its best: "


def worth_testing(job: Job, winner: Candidate, search: Record) -> bool:
    """A test uses up some of the year's risk, so the search must not have spoken against it."""
    if winner.id in job.memory.withdrawn:
        return False
    if search["rows"] < min(FEW_SHARED, len(job.task.split.train)):
        return True
    gain, rule = round(search["score"] - search["baseline"], 9), job.task.spec.gate
    cheaper = much_cheaper(search["tokens"], search["baseline_tokens"], rule)
    return bool(gain > 0 or (cheaper and gain > -rule.margin))


def enter_test(job: Job, journal: Journal, winner: Candidate) -> tuple[float, list[Row]]:
    """The level, and the rows that it was set for, even if the budget has changed since."""
    spec, sides = job.task.spec, {"champion_id": job.champion.id, "candidate_id": winner.id}
    level = partial(spending.level, spec.gate.alpha)
    if job.options.trial:  # It cannot promote, so it risks nothing.
        return level([0]), job.rows
    alpha, keys = reserve(journal, spec.name, [row.key for row in job.rows], level, **sides)
    return alpha, unseen(job.task.split.test, job.learnt(job.champion))[: len(keys)]


def conclude(job: Job, journal: Journal, result: RunResult) -> RunResult:
    """Promote a winner that has passed, unless that is for its sweep to decide."""
    if not result.passed:
        return result
    if job.options.trial:
        return replace(result, verdict=f"A trial on another model: {result.verdict}")
    if job.options.sweep:
        return replace(result, verdict=IN_SWEEP + result.verdict)
    return crown(journal, result, job.task.spec.model.label, job.champion.id)


def crown(journal: Journal, result: RunResult, model: str, champion_id: str) -> RunResult:
    (winner,) = journal.read("candidates", "body", f"candidate_id = '{result.candidate_id}'")
    version = promote(
        journal,
        result.task,
        result.version,
        reason=result.passed,
        model=model,
        previous_id=champion_id,
        body=winner["body"],
        **{k: vars(result)[k] for k in ("candidate_id", "baseline", "score", "p_value", "alpha")},
    )
    if version is None:
        return replace(result, verdict="Not promoted: the champion was replaced meanwhile.")
    return replace(result, promoted=True, version=version, verdict=f"Promoted: {result.verdict}")


def fall(job: Job, journal: Journal) -> tuple[float, str] | None:
    """How far the champion has dropped since it first met these held-out rows, and a warning."""
    pairs = then_and_now(journal, job.champion.id)
    if chance_of_lead([then - now for then, now in pairs]) >= FALL_BY_CHANCE:
        return None
    then, now = map(fmean, zip(*pairs, strict=True))
    return then - now, (
        f"Warning: the champion has fallen from {then:.1%} to {now:.1%} on the same {len(pairs)} "
        "held-out rows. The model behind the name may have changed."
    )
