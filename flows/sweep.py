"""A sweep: runs of one task from the same champion, of which the best that passes is promoted."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, cast

from burnish.errors import BadInput, Stopped
from burnish.flows.job import Job
from burnish.flows.promotion import IN_SWEEP, crown
from burnish.flows.results import RunResult, stored_result
from burnish.flows.status import mark, outcome, revise
from burnish.storage.home import Home, new_run_id
from burnish.storage.journal import Journal
from burnish.storage.runs import sweep_runs


def plan(
    home: Home, path: Path, seeds: Sequence[int], methods: Sequence[Any], models: Sequence[str]
) -> list[Job]:
    """Check every combination, and only then enter them all as queued runs."""
    first, sweep, jobs = Job.new(home, path, {}), new_run_id(), []
    own = first.task.spec.model
    axes: dict[str, Sequence[Any]] = {"seed": seeds, "method": methods}
    axes["model.local" if own.local else "model.name"] = models
    given = {key: values for key, values in axes.items() if values}
    if not given:
        raise BadInput("a sweep needs seeds, methods or models to go over")
    for n, values in enumerate(product(*given.values()), 1):
        overrides = dict(zip(given, values, strict=True))
        trial = bool(models) and values[-1] != own.label
        version = 0 if trial and first.champion.weights else None  # Weights fit one model.
        job = Job.new(home, path, overrides, run_id=f"{sweep}-{n}", version=version)
        job.require_models()
        jobs.append(replace(job, options=replace(job.options, sweep=sweep, trial=trial)))
    for job in jobs:
        with Journal(home, job.run_id) as journal:
            mark(job, journal, "queued")
    return jobs


def results(home: Home, sweep: str) -> list[RunResult]:
    runs = sweep_runs(home, sweep)
    if left := [run for run in runs if run["status"] != "finished"]:
        causes = "; ".join({run["error"]: None for run in left if run["error"]})
        stopped = Stopped(f"{len(left)} of the {len(runs)} runs have not finished. {causes}")
        stopped.run_id = sweep
        raise stopped
    return [cast("RunResult", stored_result("run", run["result"])) for run in runs]


def settle(home: Home, sweep: str) -> None:
    """Every run calls this as it ends, so that the last to finish promotes the best."""
    with home.lock("sweep", sweep):
        runs = [run for run in sweep_runs(home, sweep) if not run["options"]["trial"]]
        if any(run["status"] != "finished" or run["promoted"] for run in runs):
            return
        passed = [run for run in runs if run["result"]["passed"]]
        if not passed:
            return
        best = max(passed, key=lambda run: (run["score"], -run["result"]["answer_tokens"]))
        result = cast("RunResult", stored_result("run", best["result"]))
        result = replace(result, verdict=result.verdict.removeprefix(IN_SWEEP))
        with Journal(home, best["run_id"], wait=60) as journal:
            result = crown(journal, result, best["model"], best["champion_id"])
            revise(journal, **outcome(result))
