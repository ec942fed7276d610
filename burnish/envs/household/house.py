"""A household as data: rooms, things, what each action needs and sets, and goals."""

import re
from functools import lru_cache
from pathlib import Path

from pydantic import Field, NonNegativeInt

from burnish.documents import Document, Place, Strict
from burnish.errors import BadInput, suggest

BUILT_IN = Path(__file__).with_name("house.yaml")

Facts = dict[str, str]
"""Values by variable, as in {"salmon.place": "kitchen"}."""


class Thing(Strict):
    kinds: list[str] = Field([], alias="is")
    rooms: list[str] = Field([])
    """Where it may start; by default, anywhere."""
    state: dict[str, list[str]] = Field({})
    """What robots see of it, with the values at which each may start."""


class Rule(Strict):
    """In facts, `robot`, `room` and the names in `for` stand for those of the moment."""

    text: str = Field(min_length=1)
    things: dict[str, str] = Field({}, alias="for", max_length=3)
    needs: Facts = Field({})
    sets: Facts = Field({})
    immediately_after: str | None = None


class Goal(Strict):
    text: str = ""
    needs: Facts = Field(min_length=1)
    things: list[str] = Field([])
    """Those that it takes, beyond the ones in `needs`."""


class House(Strict):
    rooms: list[str] = Field(min_length=1, max_length=50)
    distractors: NonNegativeInt = 0
    things: dict[str, Thing] = Field(max_length=200)
    actions: dict[str, Rule] = Field(max_length=200)
    goals: dict[str, Goal] = Field(min_length=1)

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, thing in self.things.items() if kind in (name, *thing.kinds)]

    def things_for(self, *goals: str) -> list[str]:
        named: list[str] = []
        for goal in map(self.goals.__getitem__, goals):
            named += [
                n for key, value in goal.needs.items() for n in (key.rpartition(".")[0], value)
            ]
            named += goal.things
        return [name for name in dict.fromkeys(named) if name in self.things]

    def job(self, text: str) -> tuple[str, ...]:
        """The goals in a text such as `Heat salmon, and pour the water.`"""
        names = {_words(say): name for name, g in self.goals.items() for say in (name, g.text)}
        names.pop("", None)
        parts = [text] if _words(text) in names else re.split(r"(?i)[,;&+]|\b(?:and|then)\b", text)
        parts = [part.strip() for part in parts if _words(part)] or [text]
        if unknown := [part for part in parts if _words(part) not in names]:
            raise BadInput(f"there is no goal '{unknown[0]}'; {suggest(unknown[0], self.goals)}")
        return tuple(dict.fromkeys(names[_words(part)] for part in parts))


def _words(text: str) -> str:
    found = re.findall(r"[^\W_]+", text.casefold())
    return " ".join(word for word in found if word not in ("a", "an", "the", "some"))


def load_house(path: Path) -> House:
    return _load(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=8)
def _load(path: Path, _changed: int) -> House:
    document = Document(path)
    house = document.parse(House)

    def require(place: Place, kind: str, name: str | None, known: list[str]) -> None:
        if name is not None and name not in known:
            document.fault(place, f"there is no {kind} '{name}'; {suggest(name, known)}")

    kinds = [*house.things, *sorted({k for thing in house.things.values() for k in thing.kinds})]
    for name, thing in house.things.items():
        for room in thing.rooms:
            require(("things", name, "rooms"), "room", room, house.rooms)
        if not all(thing.state.values()):
            document.fault(("things", name, "state"), "each state needs a value to start at")
    for name, rule in house.actions.items():
        for kind in rule.things.values():
            require(("actions", name, "for"), "thing or kind", kind, kinds)
        for slot in re.findall(r"\{([^{}]*)\}", rule.text):
            require(("actions", name, "text"), "name in `for`", slot, [*rule.things])
        for key in rule.needs | rule.sets:
            owners = ["robot", "room", *rule.things, *house.things]
            require(("actions", name), "owner of a fact", key.rpartition(".")[0], owners)
        after = ("actions", name, "immediately_after")
        require(after, "action", rule.immediately_after, [*house.actions])
    for name, goal in house.goals.items():
        for owner in [*goal.things, *(key.rpartition(".")[0] for key in goal.needs)]:
            require(("goals", name), "thing", owner, [*house.things])
    document.raise_faults()
    return house
