"""The rows of a task that has an environment in place of data: its layouts."""

from typing import Any

from burnish.documents import Document
from burnish.envs.interface import World
from burnish.envs.load import load_factory
from burnish.errors import BadInput
from burnish.tasks.rows import Row, Split, Template, is_held_out, mixed
from burnish.tasks.spec import Environment
from burnish.usercode import described

DEFAULTS: dict[str, Any] = {"seeds": 1000, "steps": 50, "discount": 0.95}
"""For what neither the task file nor the environment sets."""


def load_world(task: Document, spec: Environment) -> tuple[World, Split]:
    """A layout is known by its name, so one that several seeds give counts once."""
    make, source = load_factory(document := task.within("env"), spec.use, spec.settings)
    try:
        env = make()
        limits = {
            k: getattr(spec, k) or v for k, v in (DEFAULTS | getattr(env, "defaults", {})).items()
        }
        name_of = getattr(env, "layout", "seed {}".format)
        seeds = {str(name_of(seed)): seed for seed in reversed(range(limits["seeds"]))}
        rows = mixed(Row.of(name, values={"seed": str(seed)}) for name, seed in seeds.items())
        own = getattr(env, "held_out", None)
        held = {r for r in rows if (own(seed_of(r)) if own else is_held_out(r, spec.holdout))}
        notes = list(getattr(env, "notes", ()))
        getattr(env, "close", lambda: None)()
    except Exception as error:
        cause = error if isinstance(error, BadInput) else described(error)
        raise BadInput(f"{document.at()}: {cause}") from error
    train, test = ([row for row in rows if (row in held) == side] for side in (False, True))
    world = World(spec.use, make, source, limits["steps"], limits["discount"])
    return world, Split(train, test, notes, Template("{observation}", ("observation",)))


def seed_of(layout: Row) -> int:
    return int(layout.values["seed"])
