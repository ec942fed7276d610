"""Look up runs, champions and pools, and promote."""

from collections.abc import Sequence

from burnish.errors import BadInput
from burnish.storage.home import Home
from burnish.storage.journal import Journal
from burnish.storage.query import Record, query


def find_run(home: Home, name: str | None = None) -> Record:
    """The run whose id is, starts with or ends with `name`; by default, the latest."""
    runs = query(
        home,
        "FROM runs WHERE starts_with(run_id, $1) OR ends_with(run_id, $1)"
        " ORDER BY started_at DESC LIMIT 2",
        [name or ""],
    )
    if not runs:
        which = f"no run '{name}'" if name else "no runs"
        raise BadInput(f"{home.path} holds {which}; `burnish runs` lists them")
    if name and len(runs) > 1:
        raise BadInput(f"'{name}' fits several runs; give more of the id")
    return runs[0]


def latest_version(home: Home, task: str) -> Record | None:
    versions = query(home, "FROM versions WHERE task = ? ORDER BY version DESC LIMIT 1", [task])
    return versions[0] if versions else None


def promote(journal: Journal, task: str, beaten: int, **evidence: object) -> int | None:
    """Add the version after `beaten`, unless another run has added it first. 0 is no version."""
    with journal.home.lock("task", task):
        if own := journal.read("versions", "version"):
            return int(own[0]["version"])
        latest = latest_version(journal.home, task)
        if (latest["version"] if latest else 0) != beaten:
            return None
        journal.sync()
        journal.add("versions", journal.run_id, task=task, version=beaten + 1, **evidence)
        journal.sync()
    return beaten + 1


def read_pool(home: Home, pool_id: str) -> list[tuple[str, str]]:
    """An attempt that was killed leaves part of a pool, which a later one fills in."""
    sql = "SELECT DISTINCT position, input, output FROM pools WHERE pool_id = ? ORDER BY position"
    return [(record["input"], record["output"]) for record in query(home, sql, [pool_id])]


def save_pool(journal: Journal, pool_id: str, pairs: Sequence[tuple[str, str]]) -> None:
    sql = "SELECT count(DISTINCT position) AS stored FROM pools WHERE pool_id = ?"
    if query(journal.home, sql, [pool_id])[0]["stored"] < len(pairs):
        for n, (text, output) in enumerate(pairs):
            journal.add(
                "pools", f"{pool_id}.{n}", pool_id=pool_id, position=n, input=text, output=output
            )


def shared_scores(journal: Journal, champion: str, winner: str) -> Record:
    """Both candidates' mean scores, on the training rows where this run scored both."""
    sql = """
        SELECT avg(coalesce(old.score, 0)) AS search_baseline,
               avg(coalesce(new.score, 0)) AS search_score, count(*) AS search_rows
        FROM evaluations old JOIN evaluations new USING (row_id)
        WHERE old.candidate_id = ? AND new.candidate_id = ? AND old.split = 'train'"""
    return query(journal.home, sql, [champion, winner], run_id=journal.run_id)[0]


def describe_run(home: Home, name: str | None) -> Record:
    run = find_run(home, name)
    candidates = """
        SELECT candidate_id, origin,
               count(*) FILTER (split = 'train') AS train_rows,
               round(avg(coalesce(score, 0)) FILTER (split = 'train'), 3) AS train,
               round(avg(coalesce(score, 0)) FILTER (split = 'test'), 3) AS held_out,
               round(avg(tokens))::INTEGER AS tokens
        FROM evaluations JOIN candidates USING (candidate_id)
        GROUP BY ALL ORDER BY train_rows DESC, train DESC, tokens"""
    calls = """
        SELECT node, role, status, count(*) AS calls,
               sum(prompt_tokens + completion_tokens)::BIGINT AS tokens
        FROM llm_calls GROUP BY ALL ORDER BY calls DESC"""
    return run | {
        "candidates": query(home, candidates, run_id=run["run_id"]),
        "spending": query(home, calls, run_id=run["run_id"]),
    }
