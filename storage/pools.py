"""Pools of demonstrations, stored once however many candidates draw on them."""

from collections.abc import Sequence

from burnish.storage.home import Home
from burnish.storage.journal import Journal
from burnish.storage.query import query

COLUMNS = ("input", "output", "key")


def read_pool(home: Home, pool_id: str) -> list[tuple[str, str, str]]:
    """An attempt that was killed leaves part of a pool, which a later one fills in."""
    sql = "SELECT DISTINCT position, input, output, key FROM pools WHERE pool_id = ? ORDER BY ALL"
    return [(row["input"], row["output"], row["key"]) for row in query(home, sql, [pool_id])]


def save_pool(journal: Journal, pool_id: str, records: Sequence[tuple[str, ...]]) -> None:
    sql = "SELECT count(DISTINCT position) AS stored FROM pools WHERE pool_id = ?"
    if query(journal.home, sql, [pool_id])[0]["stored"] < len(records):
        for n, record in enumerate(records):
            values = dict(zip(COLUMNS, record, strict=True))
            journal.add("pools", f"{pool_id}.{n}", pool_id=pool_id, position=n, **values)
