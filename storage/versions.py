"""A task's champions in turn. Versions are only ever added; version 0 is the task's own prompt."""

from burnish.errors import BadInput
from burnish.storage.home import Home, new_run_id
from burnish.storage.journal import Journal
from burnish.storage.query import Record, query


def versions(home: Home, task: str) -> list[Record]:
    return query(home, "FROM versions WHERE task = ? ORDER BY version", [task])


def latest_version(home: Home, task: str) -> int:
    sql = "SELECT coalesce(max(version), 0) AS version FROM versions WHERE task = ?"
    return int(query(home, sql, [task])[0]["version"])


def find_version(home: Home, task: str, version: int) -> Record:
    """The promotion that a version is, or that it restores. Empty for the task's own prompt."""
    found = query(home, "FROM versions WHERE task = ? AND version = ?", [task, version])
    if version and not found:
        raise BadInput(f"'{task}' has no version {version}; `burnish versions` lists them")
    if found and found[0]["reason"] == "rollback":
        return find_version(home, task, found[0]["restores"])
    return found[0] if found else {}


def promote(journal: Journal, task: str, beaten: int, **evidence: object) -> int | None:
    """Add the version after `beaten`, unless someone else has added it first."""
    with journal.home.lock("task", task):
        if own := journal.read("versions", "version"):
            return int(own[0]["version"])
        if latest_version(journal.home, task) != beaten:
            return None
        journal.sync()
        journal.add("versions", journal.run_id, task=task, version=beaten + 1, **evidence)
        journal.sync()
    return beaten + 1


def rollback(home: Home, task: str, to: int | None = None) -> Record:
    """Add a version that restores `to`; by default, the one that the champion replaced."""
    latest = latest_version(home, task)
    champion = find_version(home, task, latest)
    if to is None and not champion:
        raise BadInput(f"'{task}' is at its own prompt in {home.path}, so there is nothing to undo")
    restored = find_version(home, task, champion["version"] - 1 if to is None else to)
    if restored == champion:
        raise BadInput(f"version {to} of '{task}' is the champion already")
    with Journal(home, f"rollback-{new_run_id()}") as journal:
        version = promote(
            journal,
            task,
            latest,
            reason="rollback",
            restores=restored.get("version", 0),
            previous_id=champion.get("candidate_id"),
            **{column: restored.get(column) for column in ("candidate_id", "model", "body")},
        )
    if version is None:
        raise BadInput(f"'{task}' has just had a new version; look at it before you roll back")
    return versions(home, task)[version - 1]


def rolled_back(home: Home, task: str) -> set[str]:
    """The candidates that their owner has withdrawn."""
    sql = "SELECT previous_id FROM versions WHERE task = ? AND reason = 'rollback'"
    return {record["previous_id"] for record in query(home, sql, [task])} - {None}
