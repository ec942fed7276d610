"""What the nodes of the learning loop hand each other."""

import math
from dataclasses import dataclass, field

from burnish.nodes.race import Runner
from burnish.tasks.policy import ANYONE
from burnish.tasks.rows import Row
from burnish.tasks.transcript import Message


@dataclass(frozen=True)
class Step:
    """One choice of a format."""

    receiver: str
    type: str
    format: str
    probability: float | None = None
    """With which the behaviour policy chose it. None for a single agent, which has strategies."""
    strategies: tuple[str, ...] = ()
    """Those that chose it."""
    number: int = 0
    """The message's, among those to its receiver."""


@dataclass(frozen=True)
class Episode:
    row: Row
    steps: tuple[Step, ...] = ()
    waiting: Message | None = None
    """The message that is on its way. None once the row is answered."""
    score: float = 0.0
    tokens: int = 0


@dataclass(frozen=True)
class Outcome:
    """All that an estimator needs of a finished episode."""

    steps: tuple[Step, ...]
    score: float
    reward: float
    row_id: str = ""

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal episodes are replayed from the journal, so a second one is no new evidence."""
        return self.row_id, *(step.format for step in self.steps)


@dataclass(frozen=True)
class Study:
    champion: Runner
    """With its scores on the course."""
    course: list[Row]
    """The rows on which the learnt policy must beat it."""
    rounds: int
    growing: int
    """The first rounds, in which types and formats may be added."""
    batch: int
    """The rows of a round."""
    by_receiver: bool
    price: float
    """The reward that is lost by doubling the champion's tokens per answer."""
    round: int = 1
    dealt: list[str] = field(default_factory=list)
    """The ids of the rows that have had their turn."""

    @property
    def grows(self) -> bool:
        return self.round <= self.growing

    def reward(self, score: float, tokens: float) -> float:
        usual = self.champion.tokens / len(self.champion.scores) or math.inf
        return 2 * score - 1 - self.price * min(tokens / usual - 1, 10)

    def table_of(self, receiver: str) -> str:
        return receiver if self.by_receiver else ANYONE
