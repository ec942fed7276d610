"""PPO in the household.

    python benchmarks/household.py example    # three seeds, against the best that is possible
    python benchmarks/household.py transfer   # the paper's Table 1
    python benchmarks/household.py robots     # two robots on two goals; after `example`

Work is kept under --work, so a stopped benchmark goes on where it was.
"""

import argparse
from collections import Counter, defaultdict
from copy import copy
from pathlib import Path
from statistics import fmean

from bench import once, seconds_of

import burnish
from burnish.envs.household.env import Household
from burnish.envs.household.plan import make_plan
from burnish.envs.household.scene import Scene
from burnish.flows.planning import demonstrate
from burnish.tasks.layouts import seed_of
from burnish.tasks.task import load_task

EXAMPLE = Path(__file__).parent.parent / "examples/household/task.yaml"
SALMON, WATER = "heat the salmon", "pour the water"
TABLE = [
    ("new noun", WATER, "pour the coffee"),
    ("new noun", SALMON, "heat the milk"),
    ("new noun", SALMON, "do the laundry"),
    ("new plan", WATER, SALMON),
    ("new plan", SALMON, WATER),
]
LAYOUTS = 30


def house(goal: str, robots: int = 1) -> dict:
    return {
        "env": {"use": "household", "with": {"goals": [goal], "robots": robots}, "holdout": 0.3}
    }


def short(**nodes: dict) -> dict:
    method = {"use": "ppo", "with": {"begin": {"updates": 10}} | nodes}
    return {"method": method, "gate": {"rows": LAYOUTS}}


def held_out(count: int, **keys) -> list[Scene]:
    task = load_task(EXAMPLE, keys)
    env = task.world.make()
    return [Scene.draw(env.house, env.jobs, seed_of(row)) for row in task.split.test[:count]]


def fewest_steps(scenes: list[Scene]) -> float:
    """The least mean of any policy that sees what ours sees, by value iteration over beliefs.

    It knows how often each arrangement of the goal's things occurs in these very layouts.
    """
    alike = defaultdict(list)
    for scene in scenes:
        alike[str(scene.bare())].append(scene.bare())
    beliefs, moves = {}, {}

    def told_apart(worlds):
        groups = defaultdict(list)
        for env, count in worlds:
            groups[env.observation, *env.valid].append((env, count))
        shares = Counter()
        for group in groups.values():
            key = frozenset((str(e.scene), str(e.facts), frozenset(e.seen)) for e, _ in group)
            beliefs.setdefault(key, group)
            shares[key] = sum(n for _, n in group) / sum(n for _, n in worlds)
        return shares

    def after(env, action):
        env = copy(env)
        env.seen = set(env.seen)
        env.step(action)
        return env

    start = told_apart([(Household.of(same[0], 1), len(same)) for same in alike.values()])
    while todo := beliefs.keys() - moves.keys():
        for key in todo:
            first = (worlds := beliefs[key])[0][0]
            actions = first.valid if first.left else ()
            moves[key] = [told_apart([(after(e, a), n) for e, n in worlds]) for a in actions]
    steps = dict.fromkeys(moves, 0.0)

    def expected(shares):
        return sum(share * steps[key] for key, share in shares.items())

    for _ in range(50):
        steps = {key: min((1 + expected(m) for m in own), default=0) for key, own in moves.items()}
    return expected(start)


def example(work: Path) -> None:
    print("seed | rows | success before, after | steps before, after, best | return | seconds")
    for seed in range(3):
        run = once(home := work / f"seed-{seed}", "kind = 'run'", burnish.run, EXAMPLE, seed=seed)
        old, new = run.baseline_episodes, run.episodes
        print(
            f"{seed} | {run.rows} | {run.baseline:.1%}, {run.score:.1%} | {old['steps']:.1f}, "
            f"{new['steps']:.2f}, {fewest_steps(held_out(run.rows)):.2f} | {old['return']:.3f}, "
            f"{new['return']:.3f} | {seconds_of(home, run):.0f} | promoted: {run.promoted}",
            flush=True,
        )


def measured(home: Path, version: int, goal: str, robots: int = 1, *, drawn: bool) -> str:
    """Success and steps, by the likeliest action and then by drawn ones."""
    which = f"""kind = 'eval' AND (options->>'version') = '{version}'
                AND (spec->>'$.env.with.goals[0]') = '{goal}'"""
    asked = {"rows": LAYOUTS, "version": version, "temperatures": [1] * drawn, "budget": {}}
    run = once(home, which, burnish.evaluate, EXAMPLE, **asked, **house(goal, robots))
    sql = """SELECT avg(success) AS success, avg(steps) AS steps FROM episodes WHERE run_id = ?
             GROUP BY candidate_id ORDER BY candidate_id != ?"""
    sides = burnish.sql(sql, [run.run_id, run.candidate_id], home=home)
    return " | ".join("{success:.2f} ({steps:.1f})".format(**side) for side in sides)


def transfer(work: Path) -> None:
    for goal in (SALMON, WATER):
        once(work / goal, "kind = 'run'", burnish.run, EXAMPLE, **house(goal), **short())
    print("kind | trained on | tried on | untuned: likeliest | drawn | tuned: likeliest | drawn")
    for kind, trained, tried in TABLE:
        sides = (measured(work / trained, version, tried, drawn=True) for version in (0, 1))
        print(kind, trained, tried, *sides, sep=" | ", flush=True)


def robots(work: Path) -> None:
    job = f"{SALMON} and {WATER}"
    with burnish.load(EXAMPLE, home=work / "seed-0") as champion:
        scenes = held_out(LAYOUTS, **house(job))
        plans = [make_plan(scene, demonstrate(champion, scene, 50), 2) for scene in scenes]
    alone, pair = fmean(p.steps_alone for p in plans), fmean(p.steps for p in plans)
    faster = sum(plan.steps < plan.steps_alone for plan in plans)
    print(f"planned: {alone:.1f} steps for one, {pair:.1f} for two; fewer in {faster}/{len(plans)}")
    print("one robot:", measured(work / "seed-0", 1, job, drawn=False), flush=True)
    for credit in ("independent", "summed"):
        keys = short(advantage={"credit": credit}, rollout={"repeats": 4}) | house(job, 2)
        run = once(home := work / credit, "kind = 'run'", burnish.run, EXAMPLE, **keys)
        print(
            f"two robots, {credit}: {run.baseline:.2f} -> {run.score:.2f} on {run.rows} "
            f"({run.episodes['steps']:.1f}), {seconds_of(home, run):.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (example, transfer, robots)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--work", type=Path, default=Path(".burnish/benchmarks"))
    options = parser.parse_args()
    parts[options.part](options.work / "household")
