"""Look up runs, and what they scored."""

from burnish.errors import BadInput
from burnish.storage.home import Home
from burnish.storage.journal import Journal
from burnish.storage.query import Record, query

REMEMBERED_RUNS = 14


def find_run(home: Home, name: str | None = None, prefer: str = "kind != 'ask'") -> Record:
    """The run whose id is, starts with or ends with `name`; else the latest that SQL `prefer`s."""
    runs = query(
        home,
        "FROM runs WHERE starts_with(run_id, $1) OR ends_with(run_id, $1)"
        f" ORDER BY run_id = $1 DESC, ({prefer}) DESC, started_at DESC LIMIT 2",
        [name or ""],
    )
    if not runs:
        which = f"no run '{name}'" if name else "no runs"
        raise BadInput(f"{home.path} holds {which}; `burnish runs` lists them")
    if name and len(runs) > 1 and runs[0]["run_id"] != name:
        raise BadInput(f"'{name}' fits several runs; give more of the id")
    return runs[0]


def sweep_runs(home: Home, sweep: str) -> list[Record]:
    return query(home, "FROM runs WHERE (options->>'sweep') = ? ORDER BY started_at", [sweep])


def describe_run(home: Home, name: str | None) -> Record:
    run = find_run(home, name)
    candidates = """
        SELECT candidate_id, origin,
               count(*) FILTER (split = 'train') AS train_rows,
               round(avg(coalesce(score, 0)) FILTER (split = 'train'), 3) AS train,
               round(avg(coalesce(score, 0)) FILTER (split = 'test'), 3) AS held_out,
               round(avg(tokens))::INTEGER AS tokens
        FROM evaluations JOIN candidates USING (candidate_id)
        GROUP BY ALL ORDER BY train_rows DESC, train DESC, tokens, candidate_id"""
    calls = """
        SELECT node, role, status, count(*) AS calls,
               sum(prompt_tokens + completion_tokens)::BIGINT AS tokens
        FROM llm_calls GROUP BY ALL ORDER BY calls DESC"""
    return run | {
        "candidates": query(home, candidates, runs=[run["run_id"]]),
        "spending": query(home, calls, runs=[run["run_id"]]),
    }


def shared_scores(journal: Journal, champion: str, winner: str) -> Record:
    """Both candidates' means, on the training rows where this run scored both."""
    sql = """
        SELECT avg(coalesce(old.score, 0)) AS baseline, avg(coalesce(new.score, 0)) AS score,
               count(*) AS rows, avg(old.tokens) AS baseline_tokens, avg(new.tokens) AS tokens
        FROM evaluations old JOIN evaluations new USING (row_id)
        WHERE old.candidate_id = ? AND new.candidate_id = ? AND old.split = 'train'"""
    return query(journal.home, sql, [champion, winner], runs=[journal.run_id])[0]


def earlier_runs(home: Home, task: str, fingerprint: dict[str, str]) -> tuple[int, list[str]]:
    """How many runs the task has finished, and the recent ones whose scores still hold.

    A fall in the champion's score outdates all before it.
    """
    sql = """
        SELECT run_id, result->>'fall' IS NOT NULL AS fell, fingerprint
        FROM runs WHERE task = ? AND kind = 'run' AND status = 'finished'
        ORDER BY started_at DESC"""
    runs, parts = query(home, sql, [task]), ("model", "metric", "columns", "program")
    alike = [r for r in runs if all(r["fingerprint"].get(p) == fingerprint.get(p) for p in parts)]
    del alike[REMEMBERED_RUNS:]
    last = next((n for n, run in enumerate(alike) if run["fell"]), len(alike))
    return len(runs), [run["run_id"] for run in alike[: last + 1]]


def training_scores(home: Home, runs: list[str]) -> list[Record]:
    """Each candidate of these runs, with its latest score on each training row."""
    sql = """
        WITH latest AS (
            SELECT candidate_id, row_id, arg_max(score, recorded_at) AS score
            FROM evaluations WHERE split = 'train' AND score IS NOT NULL GROUP BY ALL)
        SELECT any_value(body) AS body, json_group_object(row_id, score) AS scores
        FROM latest JOIN (SELECT DISTINCT candidate_id, body FROM candidates) USING (candidate_id)
        GROUP BY candidate_id ORDER BY candidate_id"""
    return query(home, sql, runs=runs) if runs else []


def then_and_now(journal: Journal, candidate: str) -> list[tuple[float, float]]:
    """A candidate's first score on each held-out row, and its score in this run."""
    sql = """
        WITH alike AS (
            SELECT other.run_id FROM runs own, runs other
            WHERE own.run_id = $2 AND other.task = own.task
              AND (other.fingerprint->>'metric') = (own.fingerprint->>'metric')
              AND (other.fingerprint->>'model') = (own.fingerprint->>'model')
              AND (other.fingerprint->>'program')
                  IS NOT DISTINCT FROM (own.fingerprint->>'program')
              AND (other.options->>'refine') IS NULL)
        SELECT arg_min(score, recorded_at) FILTER (run_id != $2) AS first,
               any_value(score) FILTER (run_id = $2) AS now
        FROM evaluations SEMI JOIN alike USING (run_id)
        WHERE candidate_id = $1 AND split = 'test' AND score IS NOT NULL
        GROUP BY row_id HAVING first IS NOT NULL AND now IS NOT NULL ORDER BY row_id"""
    rows = query(journal.home, sql, [candidate, journal.run_id])
    return [(row["first"], row["now"]) for row in rows]
