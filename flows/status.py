"""Write a run's row in `runs`: a new revision for each change of status."""

from dataclasses import asdict
from typing import Any

from burnish.flows.job import Job
from burnish.flows.results import Result
from burnish.graphs.outline import outline
from burnish.storage.journal import Journal, now


def mark(job: Job, journal: Journal, status: str, **columns: Any) -> None:
    spec = job.task.spec
    revise(
        journal,
        task=spec.name,
        kind=job.kind,
        method=job.method or None,
        model=spec.model.label,
        status=status,
        champion_id=job.champion.id,
        task_file=str(job.task.document.path.absolute()),
        options=asdict(job.options),
        spec=spec.model_dump(mode="json", by_alias=True),
        fingerprint=job.fingerprint,
        graphs=[outline(method) for method in job.graphs],
        **columns,
    )


def outcome(result: Result) -> dict[str, Any]:
    """The columns of a finished run."""
    shown = ("baseline", "score", "p_value", "alpha", "promoted")
    return {"result": asdict(result)} | {name: getattr(result, name, None) for name in shown}


def revise(journal: Journal, **changes: Any) -> None:
    """Columns that are not given keep their values, except `error`."""
    kept = "* EXCLUDE (id, recorded_at, error) REPLACE (started_at::VARCHAR AS started_at)"
    (last,) = journal.read("runs", kept) or [{"started_at": now(), "revision": -1}]
    revision = last["revision"] + 1
    journal.add("runs", f"{journal.run_id}.{revision}", **last | changes | {"revision": revision})
    journal.sync()
