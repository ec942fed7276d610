"""The Python API. Each function imports what it needs, so that `import burnish` is quick."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

from burnish.errors import BadInput
from burnish.flows.results import Estimate, EvalResult, Result, RunResult, Watch

Location = str | Path


def check(task: Location, *, home: Location | None = None, **overrides: Any) -> Estimate:
    """Validate a task, its data and its graphs, and estimate a run. No model is called."""
    from burnish.flows.job import Job
    from burnish.storage.home import Home

    return Job.new(Home(home), Path(task), overrides).estimate()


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


def resume(
    run_id: str | None = None, *, home: Location | None = None, watch: Watch | None = None
) -> Result:
    """Continue a stopped run, the latest by default. A finished one returns its result."""
    from burnish.flows.results import stored_result
    from burnish.storage.home import Home
    from burnish.storage.records import find_run

    history = Home(home)
    record = find_run(history, run_id)
    if record["status"] == "finished":
        return stored_result(record["kind"], record["result"])
    from burnish.flows.job import Job
    from burnish.flows.launch import launch

    return launch(Job.resumed(history, record), watch)


def sql(
    query: str, parameters: Sequence[object] = (), *, home: Location | None = None
) -> list[dict[str, Any]]:
    """Query history. Each `?` in the query takes one parameter."""
    from burnish.storage import query as views
    from burnish.storage.home import Home

    return views.query(Home(home), query, parameters)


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
