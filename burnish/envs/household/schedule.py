"""Give subtasks to robots so that the last one ends soonest."""

from collections.abc import Iterator
from dataclasses import dataclass

from burnish.envs.household.scene import WALK
from burnish.envs.household.subtasks import Breakdown

BEAM = 2000


@dataclass(frozen=True, order=True)
class Slot:
    step: int
    robot: int
    """Like `step` and `subtask`, counted from 1."""
    action: str
    subtask: int | None
    """None for a walk to the next one."""


@dataclass(frozen=True)
class _Draft:
    owners: tuple[int, ...] = ()
    steps: tuple[int, ...] = ()
    """Both for each subtask so far."""

    @property
    def cost(self) -> tuple[int, int, int]:
        return max(self.steps), len(set(self.owners)), sum(self.steps)


def schedule(parts: Breakdown, start: str, robots: int) -> list[Slot]:
    """A beam search. Each robot keeps to the subtasks' order, so none waits for ever."""
    beam = [_Draft()]
    for _ in parts.acts:
        longer = (new for draft in beam for new in _extended(draft, parts, start, robots))
        beam = sorted(longer, key=lambda draft: (draft.cost[0], draft.cost[2]))[:BEAM]
    best = min(beam, key=lambda draft: draft.cost if draft.steps else ())
    rooms, slots = dict.fromkeys(best.owners, start), []
    for n, (act, robot, step) in enumerate(zip(parts.acts, best.owners, best.steps, strict=True)):
        walk = f"walk to the {act.room}"
        if act.rule != WALK and rooms[robot] != act.room:
            slots.append(Slot(step - 1, robot + 1, walk, None))
        slots.append(Slot(step, robot + 1, walk if act.rule == WALK else act.text, n + 1))
        rooms[robot] = act.room
    return sorted(slots)


def _extended(draft: _Draft, parts: Breakdown, start: str, robots: int) -> Iterator[_Draft]:
    act = parts.acts[n := len(draft.steps)]
    ready = [draft.steps[d.first] + 1 for d in parts.dependencies if d.then == n]
    if any(d.first == n and d.kind == "time" for d in parts.dependencies):
        # The next must follow at once, so this one waits for what that one waits for.
        ready += [draft.steps[d.first] for d in parts.dependencies if d.first < n == d.then - 1]
    bound = {owner for m, owner in enumerate(draft.owners) if parts.crews[m] == parts.crews[n]}
    for robot in bound or range(min(robots, len(set(draft.owners)) + 1)):
        own = [m for m, owner in enumerate(draft.owners) if owner == robot]
        free, room = (draft.steps[own[-1]], parts.acts[own[-1]].room) if own else (0, start)
        walks = act.rule != WALK and room != act.room
        yield _Draft((*draft.owners, robot), (*draft.steps, max([free + 1 + walks, *ready])))
