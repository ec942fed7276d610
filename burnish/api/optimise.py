"""Check, run and score a task."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

from burnish.errors import BadInput
from burnish.flows.results import Estimate, EvalResult, Result, RunResult, Watch

Location = str | Path


def check(task: Location, *, home: Location | None = None, **overrides: Any) -> Estimate:
    """Validate a task, its data and its graphs, and estimate a run. No model is called."""
    from burnish.flows.estimate import estimate
    from burnish.flows.job import Job
    from burnish.storage.home import Home

    return estimate(Job.new(Home(home), Path(task), overrides))


def run(
    task: Location, *, home: Location | None = None, watch: Watch | None = None, **overrides: Any
) -> RunResult:
    """Optimise from the champion, then gate. Other keywords replace keys of the task file."""
    return cast("RunResult", _start(task, home, watch, overrides, None))


def evaluate(
    task: Location,
    split: Literal["test", "all"] = "test",
    *,
    home: Location | None = None,
    watch: Watch | None = None,
    **overrides: Any,
) -> EvalResult:
    """Score the champion, or the task's own prompt before there is one."""
    if split not in ("test", "all"):
        raise BadInput(f"split is 'test' or 'all', not {split!r}")
    return cast("EvalResult", _start(task, home, watch, overrides, split))


def sweep(
    task: Location,
    *,
    seeds: Sequence[int] = (),
    methods: Sequence[Any] = (),
    models: Sequence[str] = (),
    home: Location | None = None,
    watch: Watch | None = None,
) -> list[RunResult]:
    """Run every combination from the same champion, and promote the best that passes the gate."""
    from burnish.flows.launch import launch_sweep
    from burnish.flows.sweep import plan, results
    from burnish.storage.home import Home

    jobs = plan(Home(home), Path(task), seeds, methods, models)
    launch_sweep(jobs, watch)
    return results(Home(home), str(jobs[0].options.sweep))


def resume(
    run_id: str | None = None, *, home: Location | None = None, watch: Watch | None = None
) -> Result:
    """Continue a stopped run, the latest by default. A finished one returns its result.

    Given a sweep's id, it finishes each of its runs, and returns the best.
    """
    from burnish.flows.results import stored_result
    from burnish.storage.home import Home
    from burnish.storage.runs import find_run, sweep_runs

    history = Home(home)
    if run_id and (members := sweep_runs(history, run_id)):
        from burnish.flows.sweep import results, settle

        for member in members:
            resume(member["run_id"], home=home, watch=watch)
        settle(history, run_id)
        return max(results(history, run_id), key=lambda run: (run.promoted, run.score or 0))
    record = find_run(history, run_id)
    if record["status"] == "finished":
        return stored_result(record["kind"], record["result"])
    from burnish.flows.job import Job
    from burnish.flows.launch import launch

    return launch(Job.resumed(history, record), watch)


def _start(
    task: Location,
    home: Location | None,
    watch: Watch | None,
    overrides: dict[str, Any],
    split: str | None,
) -> Result:
    from burnish.flows.job import Job
    from burnish.flows.launch import launch
    from burnish.storage.home import Home

    return launch(Job.new(Home(home), Path(task), overrides, split=split), watch)
