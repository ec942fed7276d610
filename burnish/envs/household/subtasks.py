"""Turn what one robot did into subtasks, and the dependencies between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from burnish.envs.household.scene import WAIT, WALK, Act, Scene, robot_name

Kind = Literal["time", "material", "information", "other"]
FIRST = robot_name(0)


@dataclass(frozen=True)
class Dependency:
    """`time` means at once. `material` and `information` are the two kinds of resource."""

    first: int
    then: int
    kind: Kind
    reason: str


@dataclass(frozen=True)
class Breakdown:
    acts: list[Act]
    """In an order that works. A walk among them finds the things in its room."""
    dependencies: list[Dependency]
    """Between positions in `acts`."""
    crews: list[int]
    """Equal for acts that one robot must do, as when it carries something from one to the next."""


def break_down(scene: Scene, done: Sequence[Act]) -> Breakdown:
    needed = _needed(scene, [act for act in done if act.rule not in (WALK, WAIT)])
    acts = _with_finding(scene, _closed_up(scene, needed))
    found = {(d.first, d.then): d for d in _dependencies(scene, acts)}  # The last reason counts.
    crews = list(range(len(acts)))
    for link in found.values():
        shared = acts[link.first].sets.items() & acts[link.then].needs.items()
        if link.kind == "time" or any(_of_robot(*fact) for fact in shared):
            crews = [crews[link.first] if crew == crews[link.then] else crew for crew in crews]
    return Breakdown(acts, _without_implied(sorted(found.values(), key=lambda d: d.then)), crews)


def _possible(scene: Scene, acts: Sequence[Act]) -> list[Act] | None:
    """Those that can be done in this order, if they reach the goals."""
    facts, kept, left = scene.opening(1), [], list(scene.job)
    for act in acts:
        if left and act.fits(facts):
            facts |= act.sets
            kept.append(act)
            left = [goal for goal in left if not scene.reached(goal, facts)]
    return None if left else kept


def _needed(scene: Scene, acts: list[Act]) -> list[Act]:
    """Drop each act, and those that then cannot be done, if the goals are reached all the same."""
    n, before = 0, len(acts)
    while n < len(acts):
        shorter = _possible(scene, acts[:n] + acts[n + 1 :])
        acts, n = (acts, n + 1) if shorter is None else (shorter, n)
    return acts if len(acts) == before else _needed(scene, acts)


def _follows(scene: Scene, act: Act, earlier: Act) -> bool:
    rule = act.rule != WALK and scene.house.actions[act.rule].immediately_after
    return earlier.rule == rule and {*earlier.things} <= {*act.things}


def _closed_up(scene: Scene, acts: list[Act]) -> list[Act]:
    """Move each act up behind the one that it must follow at once."""
    for then in range(len(acts)):
        for first in [n for n in range(then) if _follows(scene, acts[then], acts[n])][-1:]:
            moved = [*acts[: first + 1], acts[then], *acts[first + 1 : then], *acts[then + 1 :]]
            acts = moved if _possible(scene, moved) == moved else acts
    return acts


def _with_finding(scene: Scene, acts: Sequence[Act]) -> list[Act]:
    used = [thing for thing in scene.things if any(thing in act.things for act in acts)]
    seen, whole = {scene.start}, []
    for act in acts:
        there = tuple(thing for thing in used if scene.facts[f"{thing}.place"] == act.room)
        if act.room not in seen and there:
            whole.append(Act(WALK, f"find the {' and the '.join(there)}", there, act.room, {}, {}))
        seen.add(act.room)
        whole.append(act)
    return whole


def _of_robot(key: str, value: str) -> bool:
    return value == FIRST or key.startswith(f"{FIRST}.")


def _dependencies(scene: Scene, acts: Sequence[Act]) -> Iterator[Dependency]:
    """For one pair, the weaker kinds come first."""
    opening = scene.opening(1)
    for then, act in enumerate(acts):
        for first, earlier in enumerate(acts[:then]):
            for key in sorted(act.sets.keys() & (earlier.needs | earlier.sets)):
                if not _of_robot(key, ""):
                    yield Dependency(first, then, "other", f"it changes the {_spoken(key)}")
            if earlier.rule == WALK and earlier.room == act.room:
                yield Dependency(first, then, "information", f"it is in the {act.room}")
        for key, value in act.needs.items():
            writers = [first for first in range(then) if key in acts[first].sets]
            # An empty hand is no gift of an earlier act: every robot has one of its own.
            if writers and not (_of_robot(key, "") and value == opening.get(key)):
                yield Dependency(writers[-1], then, "material", _need(key, value))
        if then and _follows(scene, act, acts[then - 1]):
            yield Dependency(then - 1, then, "time", "immediately after")


def _spoken(key: str) -> str:
    return "{}'s {}".format(*key.rsplit(".", 1)).replace("_", " ")


def _need(key: str, value: str) -> str:
    if _of_robot(key, value):
        return f"the {key.rpartition('.')[0] if value == FIRST else value} in hand"
    return f"the {_spoken(key)}: {value}"


def _without_implied(links: Sequence[Dependency]) -> list[Dependency]:
    """A mere order that follows from other dependencies is not worth telling."""
    before: dict[int, set[int]] = {}
    kept = []
    for link in links:
        before.setdefault(link.then, set()).update({link.first}, before.get(link.first, ()))
    for link in links:
        others = (other.first for other in links if other.then == link.then)
        implied = any(link.first in before.get(other, ()) for other in others)
        if link.kind in ("time", "material") or not implied:
            kept.append(link)
    return kept
