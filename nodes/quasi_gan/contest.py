"""What the players carry from round to round, and what they hand each other within one."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from burnish.tasks.rows import Row

FORGER = "Write a short chain of reasoning that looks convincing and yet is wrong."
CRITIC = (
    "You review reasoning. Check each step against the question, and name only faults that are "
    "really there. Be specific and brief."
)


@dataclass(frozen=True)
class Contest:
    question: str
    gold: str | None = None
    """Shown to D in training, and never there at answer time."""
    round: int = 1
    forger: str = FORGER
    """G2's prompt. G1's is the candidate's instruction."""
    critic: str = CRITIC
    """D's prompt."""
    memory: tuple[str, ...] = ()
    """D's latest feedback."""
    row: Row | None = None
    """The question's, in training."""


@dataclass(frozen=True)
class Forgery:
    chain: str
    flaws: tuple[str, ...]


class Review(BaseModel):
    """The last field is the gradient of the feedback with respect to G1's chain."""

    weaknesses: list[str] = Field(max_length=2)
    final_answer_is_right: bool
    how_to_improve_the_solution: str


class Critique(Review):
    """The last field is the gradient with respect to G2's chain."""

    what_the_decoy_gets_wrong: str
    how_to_make_the_decoy_subtler: str
