"""Read a task's champions, and their pools of demonstrations, back from history."""

from dataclasses import replace
from functools import cache

from burnish.errors import BadInput
from burnish.nodes.programs.prompts import Pools
from burnish.storage.home import Home
from burnish.storage.pools import read_pool
from burnish.storage.query import Record, query
from burnish.storage.versions import find_version
from burnish.tasks.candidate import Candidate, Demo
from burnish.tasks.pool import Pool
from burnish.tasks.task import Task


def champion_at(home: Home, task: Task, version: int) -> Candidate:
    if promotion := find_version(home, task.spec.name, version):
        stored = replace(Candidate.from_body(promotion["body"]), origin=f"version {version}")
        return fitted(stored, task.seed_candidate, task)
    return task.seed_candidate


def fitted(candidate: Candidate, seed: Candidate, task: Task) -> Candidate:
    """For the program as it is today: an agent that is new to it starts as written.

    Code may make an agent that has not been seen yet, so there none is dropped.
    """
    unseen = {n: a for n, a in candidate.agents.items() if task.code and n not in seed.agents}
    own = {
        name: candidate.agents.get(name, agent).following(agent.written)
        for name, agent in seed.agents.items()
    }
    if task.world and not candidate.weights:  # Only a local model can score its choices.
        own = {name: replace(agent, adapter=seed.agent.adapter) for name, agent in own.items()}
    return replace(candidate, agents=unseen | own)


def require_same_columns(home: Home, task: Task, version: int, candidate_id: str | None) -> None:
    """Other columns give another split, which would hold out rows that the champion has learnt."""
    run = find_version(home, task.spec.name, version).get("run_id", "")
    whose, way_out = f"version {version}", ", or start over with `burnish rollback TASK --to 0`"
    if candidate_id:
        run, whose, way_out = _stored(home, candidate_id)["run_id"], f"candidate {candidate_id}", ""
    for then in query(home, "SELECT fingerprint, spec FROM runs", runs=[run]):
        if then["fingerprint"]["columns"] != task.fingerprint()["columns"]:
            at, data = task.document.at("data", "input"), then["spec"]["data"]
            before = data["input"] if data else "an environment"
            raise BadInput(
                f"{at}: {whose} learnt from the columns in {before!r}, and others would "
                f"hold out rows that it has seen; undo the change{way_out}"
            )


def stored_candidate(home: Home, task: Task, candidate_id: str) -> Candidate:
    found = _stored(home, candidate_id)
    stored = replace(Candidate.from_body(found["body"]), origin=found["origin"])
    return fitted(stored, task.seed_candidate, task)


def _stored(home: Home, candidate_id: str) -> Record:
    sql = "FROM candidates WHERE candidate_id = ? ORDER BY recorded_at LIMIT 1"
    if not (found := query(home, sql, [candidate_id])):
        raise BadInput(
            f"{home.path} holds no candidate '{candidate_id}'; `burnish show` lists them"
        )
    return found[0]


def stored_pools(home: Home, today: Pool | None = None) -> Pools:
    @cache
    def find(pool_id: str) -> Pool:
        if today and pool_id == today.id:
            return today
        if (pool := Pool(Demo(*record) for record in read_pool(home, pool_id))).id != pool_id:
            raise BadInput(f"{home.table('pools')}: the champion's pool is not all there")
        return pool

    return find
