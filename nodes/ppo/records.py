"""What passes between the nodes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from burnish.envs.interface import Outcome
from burnish.models.workshop import Setup
from burnish.tasks.candidate import Adapter, Candidate
from burnish.tasks.rows import Row


@dataclass(frozen=True)
class Course:
    pupil: Candidate
    """With the prompt under which it is trained."""
    adapter: Adapter
    setup: Setup
    updates: int
    began: float
    deadline: float | None
    """Like `began`, in minutes of the run."""
    made: int = 0
    checkpoint: int = 0
    lessons: int = 0
    """How many states or rows it has been taught, counting repeats."""
    mastered: int = 0
    """How many labelled rows in a row it knew already."""

    def share(self, now: float) -> float:
        """How much of it has passed, in updates or in time."""
        timed = (now - self.began) / max(self.deadline - self.began, 1e-9) if self.deadline else 0
        return min(1.0, max(self.made / self.updates, timed))


@dataclass(frozen=True)
class State:
    text: str
    actions: list[str]
    logs: list[float]
    """The policy's log-probability of each."""


class Turn(NamedTuple):
    step: int
    robot: int
    state: int
    action: int
    """Like `state`, a position in its list."""
    reward: float


@dataclass(frozen=True)
class Play:
    """One episode."""

    layout: Row
    turns: list[Turn]
    last: dict[int, int]
    """Each robot's last state, unless the episode came to an end of its own."""
    outcome: Outcome


@dataclass(frozen=True)
class Batch:
    """Either episodes, with each distinct state once; or else labelled rows."""

    states: list[State] = field(default_factory=list)
    plays: list[Play] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Advantages:
    gains: list[list[float]] = field(default_factory=list)
    losses: list[list[float]] = field(default_factory=list)
    """For each state and action, the sums of its advantages above and below 0, which clip apart."""
    visits: list[int] = field(default_factory=list)
    critic_error: float | None = None
    right: list[list[int]] = field(default_factory=list)
    """For each labelled row, the actions that earn the reward."""
