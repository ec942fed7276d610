"""What a node may use. It asks for this with a parameter of type `Context`."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from burnish.envs.interface import World
from burnish.models.client import Client
from burnish.models.workshop import Workshop
from burnish.nodes.judge import Judge
from burnish.nodes.memory import Memory
from burnish.nodes.programs.conversation import Program
from burnish.nodes.scoring import Scorer
from burnish.tasks.candidate import Candidate
from burnish.tasks.metrics import Metric
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row
from burnish.tasks.spec import Spec


@dataclass(frozen=True)
class Context:
    spec: Spec
    rows: list[Row]
    """The training rows. Held-out rows cannot be reached from here."""
    pool: Pool
    """The training rows as demonstrations. Empty for unlabelled data."""
    metric: Metric
    world: World | None
    """The environment, if the rows are its layouts."""
    seed: Candidate
    """The task's own prompt, or its program's agents as written."""
    reply_limit: int
    model: Client
    teacher: Client
    program: Program
    scorer: Scorer
    judge: Judge
    workshop: Workshop
    answers: int
    """About how many scored answers the method can afford. It is the same after a resume."""
    answers_left: Callable[[], float]
    """About how many it can still afford. Use it to stop, since it may differ after a resume."""
    memory: Memory
    """What the task's recent runs scored."""
    salt: str
    """The task's seed, and the count of its earlier runs, so that each night tries new things."""
    random: Random
    """Seeded by the salt and this node run, so that a resumed node draws the same."""
    report: Callable[..., None]
    """Adds points to the `metrics` view: `report(round=2, best=0.8)`."""

    def agents(self, candidate: Candidate) -> list[str]:
        """The names to tune, from the one that answers back to the first."""
        return list(reversed(self.seed.agents or candidate.agents))

    def job(self, agent: str) -> str:
        """An agent's first prompt, which keeps its successors to their purpose."""
        return (
            self.seed.agents[agent].instruction if agent in self.seed.agents else self.spec.prompt
        )
