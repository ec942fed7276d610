"""Read a task's champions, and their pools of demonstrations, back from history."""

from dataclasses import replace
from functools import cache

from burnish.errors import BadInput
from burnish.nodes.program import Pools
from burnish.storage.home import Home
from burnish.storage.pools import read_pool
from burnish.storage.query import query
from burnish.storage.versions import find_version
from burnish.tasks.candidate import Candidate, Demo
from burnish.tasks.pool import Pool
from burnish.tasks.task import Task


def champion_at(home: Home, task: Task, version: int) -> Candidate:
    if promotion := find_version(home, task.spec.name, version):
        return replace(Candidate.from_body(promotion["body"]), origin=f"version {version}")
    return task.seed_candidate


def require_same_columns(home: Home, task: Task, version: int) -> None:
    """Other columns give another split, which would hold out rows that the champion has learnt."""
    run = find_version(home, task.spec.name, version).get("run_id", "")
    for then in query(home, "SELECT fingerprint, spec FROM runs", runs=[run]):
        if then["fingerprint"]["columns"] != task.fingerprint()["columns"]:
            at, before = task.document.at("data", "input"), then["spec"]["data"]["input"]
            raise BadInput(
                f"{at}: version {version} learnt from the columns in {before!r}, and others would "
                "hold out rows that it has seen; undo the change, or start over with "
                "`burnish rollback TASK --to 0`"
            )


def stored_candidate(home: Home, candidate_id: str) -> Candidate:
    sql = "SELECT body, origin FROM candidates WHERE candidate_id = ? LIMIT 1"
    if not (found := query(home, sql, [candidate_id])):
        raise BadInput(
            f"{home.path} holds no candidate '{candidate_id}'; `burnish show` lists them"
        )
    return replace(Candidate.from_body(found[0]["body"]), origin=found[0]["origin"])


def stored_pools(home: Home, today: Pool | None = None) -> Pools:
    @cache
    def find(pool_id: str) -> Pool:
        if today and pool_id == today.id:
            return today
        if (pool := Pool(Demo(*record) for record in read_pool(home, pool_id))).id != pool_id:
            raise BadInput(f"{home.table('pools')}: the champion's pool is not all there")
        return pool

    return find
