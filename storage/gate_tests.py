"""The gate's account: how often it has tested a challenger on each held-out row."""

from collections.abc import Callable, Sequence

from burnish.storage.home import Home
from burnish.storage.journal import Journal
from burnish.storage.query import query


def uses(home: Home, task: str, keys: Sequence[str]) -> list[int]:
    """For each row, the tests of the last year that included it."""
    sql = """
        SELECT key, count(*) AS tests FROM (
            SELECT unnest(list_distinct(row_keys)) AS key FROM gate_tests
            WHERE task = ? AND recorded_at > now() - INTERVAL 365 DAYS)
        GROUP BY key"""
    counts = {record["key"]: record["tests"] for record in query(home, sql, [task])}
    return [counts.get(key, 0) for key in keys]


def reserve(
    journal: Journal,
    task: str,
    keys: Sequence[str],
    level: Callable[[list[int]], float],
    **columns: str,
) -> tuple[float, Sequence[str]]:
    """Enter this run's test before a row is scored, with its level. A resume gets that entry."""
    with journal.home.lock("task", task):
        if own := journal.read("gate_tests", "alpha, row_keys"):
            return own[0]["alpha"], own[0]["row_keys"]
        alpha = level(uses(journal.home, task, keys))
        journal.add("gate_tests", journal.run_id, task=task, alpha=alpha, row_keys=keys, **columns)
        journal.sync()
    return alpha, keys
