"""The rows of a task that has an environment in place of data: its layouts."""

from burnish.documents import Document
from burnish.envs.interface import World
from burnish.envs.load import load_factory
from burnish.errors import BadInput
from burnish.tasks.rows import Row, Split, Template, is_held_out, mixed
from burnish.tasks.spec import Environment
from burnish.usercode import described


def load_world(task: Document, spec: Environment) -> tuple[World, Split]:
    """A layout is known by its name, so one that several seeds give counts once."""
    make, source = load_factory(document := task.within("env"), spec.use, spec.settings)
    try:
        env = make()
        name_of = getattr(env, "layout", "seed {}".format)
        seeds = {str(name_of(seed)): seed for seed in reversed(range(spec.seeds))}
        getattr(env, "close", lambda: None)()
    except Exception as error:
        cause = error if isinstance(error, BadInput) else described(error)
        raise BadInput(f"{document.at()}: {cause}") from error
    rows = mixed(Row.of(name, values={"seed": str(seed)}) for name, seed in seeds.items())
    train, test = ([r for r in rows if is_held_out(r, spec.holdout) == side] for side in (0, 1))
    world = World(spec.use, make, source, spec.steps, spec.discount)
    return world, Split(train, test, [], Template("{observation}", ("observation",)))


def seed_of(layout: Row) -> int:
    return int(layout.values["seed"])
