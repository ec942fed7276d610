"""`burnish plan`: the champion does a job alone, and what it did is shared out among robots."""

from pathlib import Path

from burnish.envs.household.env import MOST_ROBOTS, Household
from burnish.envs.household.plan import Plan, make_plan
from burnish.envs.household.scene import Act, Scene
from burnish.errors import BadInput, Stopped
from burnish.flows.agent import Champion
from burnish.flows.export import export
from burnish.storage.home import Home
from burnish.tasks.task import load_task

DRAWN_TRIES = 8


def plan(home: Home, path: Path, goal: str, robots: int, layout: int, version: int | None) -> Plan:
    if not 1 <= robots <= MOST_ROBOTS:
        raise BadInput(f"robots runs from 1 to {MOST_ROBOTS}, and is {robots}")
    task = load_task(path)
    if not task.world or not isinstance(env := task.world.make(), Household):
        need = "a plan needs `env: household`, whose actions say what they need and change"
        raise BadInput(f"{task.document.at('env')}: {need}")
    scene = Scene.draw(env.house, [env.house.job(goal)], layout)
    with Champion(export(home, task, version), task.document.path) as champion:
        done = demonstrate(champion, scene, task.world.most_steps)
    return make_plan(scene, done, robots)


def demonstrate(champion: Champion, scene: Scene, most_steps: int) -> list[Act]:
    """By its likeliest actions. If those go in a circle, as on a new goal, by drawn ones."""
    steps = most_steps * len(scene.job)
    for attempt in range(DRAWN_TRIES + 1):
        env, done, met = Household.of(scene, 1), list[Act](), list[object]()
        while env.left and len(done) < steps:
            if not attempt and (env.facts, len(env.seen)) in met:
                break
            met.append((env.facts, len(env.seen)))
            draw = attempt * steps + len(done) if attempt else None
            action = champion.act(env.observation, list(env.valid), draw=draw)
            done.append(env.valid[action])
            env.step(action)
        if not env.left:
            return done
    whose = f"version {champion.version}" if champion.version else "the untrained model"
    fix = "list it under `env.with.goals`, and train with `burnish run`"
    raise Stopped(f"{whose} could not {env.left[0]} in {DRAWN_TRIES + 1} tries; {fix}")
