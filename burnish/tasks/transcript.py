"""What the agents of a program said to each other on the way to one answer."""

from dataclasses import dataclass
from typing import Any

from burnish.tasks.policy import PLAIN

USER = "user"
"""The sender of a row's own input."""


@dataclass(frozen=True)
class Message:
    sender: str
    receiver: str
    text: str
    number: int = 0
    """How many messages the receiver had been sent before, for this answer."""
    type: str | None = None
    """None if it was not classified."""
    format: str = PLAIN
    sent: str | None = None
    """What the receiver read in its place, if that differs."""
    tokens: int = 0
    """Spent on classifying and formatting it."""


@dataclass(frozen=True)
class Turn:
    agent: str
    input: str
    output: str
    message: Message | None = None
    exchange: tuple[dict[str, Any], ...] = ()
    """The chat messages in full, where they are more than the input and the output."""
