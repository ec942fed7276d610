"""All that can be tuned, as one immutable value named by its content."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from pydantic import TypeAdapter

from burnish.digest import digest
from burnish.tasks.rows import Row, key_of

SOLO = "agent"
"""The name of the agent in a program that has only one."""


@dataclass(frozen=True)
class Demo:
    input: str
    output: str
    key: str = ""
    """That of the row which it shows, by which it is kept away from the gate."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.key or key_of(self.input))

    @classmethod
    def of(cls, row: Row, output: str | None = None) -> Self:
        return cls(row.input, output or row.answers[0], row.key)

    def shows(self, row: Row) -> bool:
        return self.key == row.key or self.input == row.input


@dataclass(frozen=True)
class Decoding:
    """Settings that are None are left to the endpoint."""

    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    max_tokens: int | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Agent:
    instruction: str
    cue: str = ""
    """A request to reason, kept apart so that rewrites of the instruction cannot lose it."""
    demos: tuple[Demo, ...] = ()
    nearest: int = 0
    pool: str | None = None
    """The id of the stored rows from which the nearest demonstrations are taken."""
    choices: tuple[str, ...] = ()
    """If given, the reply is constrained to one of these."""
    samples: int = 1
    """If more than one, the most frequent answer wins."""
    decoding: Decoding = Decoding()

    def describe(self) -> str:
        parts = {
            f"{len(self.demos)} fixed demonstrations": self.demos,
            f"{self.nearest} nearest demonstrations": self.nearest,
            "step by step": self.cue,
            "constrained reply": self.choices,
            f"vote of {self.samples}": self.samples > 1,
        }
        return ", ".join(text for text, on in parts.items() if on) or "instruction only"


@dataclass(frozen=True)
class Candidate:
    agents: dict[str, Agent]
    origin: str = field(default="", compare=False)
    parents: tuple[str, ...] = field(default=(), compare=False)
    """Like `origin`, a note of lineage that is no part of the content."""

    @classmethod
    def from_body(cls, body: object) -> "Candidate":
        return TypeAdapter(Candidate).validate_python(body)

    @cached_property
    def body(self) -> dict[str, Any]:
        return {"agents": {name: asdict(agent) for name, agent in self.agents.items()}}

    @cached_property
    def id(self) -> str:
        return digest(self.body)

    @property
    def agent(self) -> Agent:
        return self.agents[SOLO]

    def derive(self, origin: str, *others: "Candidate", **changes: Any) -> "Candidate":
        """A child of this candidate and any `others`, with these fields of its agent changed."""
        agent = replace(self.agent, **changes)
        if not agent.nearest:
            agent = replace(agent, pool=None)
        parents = tuple(dict.fromkeys(parent.id for parent in (self, *others)))
        return Candidate(self.agents | {SOLO: agent}, origin, parents)
