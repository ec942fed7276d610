"""The part of a candidate that says in which format each kind of message is sent."""

from dataclasses import dataclass, field
from typing import Any, Literal

PLAIN = "plain"
"""The format that leaves a message as it is."""
ANYONE = "*"
"""In place of a receiver's name, where all agents share one table."""


@dataclass(frozen=True)
class Format:
    guide: str
    rewrite: bool = True
    """If false, the message stays, and its receiver is asked to reply in this format."""


FORMATS = {
    PLAIN: Format("the message unchanged", rewrite=False),
    "json": Format("a JSON object with telling keys"),
    "xml": Format("XML with telling tags"),
    "kqml": Format("a KQML performative, such as (tell :content ...) or (ask-one :content ...)"),
    "yaml": Format("YAML with telling keys"),
    "code": Format("short pseudo-code"),
    "equation": Format("equations over named quantities"),
    "table": Format("a Markdown table"),
    "list": Format("a numbered list of short points"),
    "ask_brief": Format("one or two short sentences", rewrite=False),
    "ask_equation": Format("equations only, one to a line", rewrite=False),
    "ask_list": Format("a numbered list of short steps", rewrite=False),
}


@dataclass(frozen=True)
class Cell:
    """What is known of one format, for one type of message."""

    value: float = 0.0
    """The return to expect, from about -1 to 1."""
    visits: int = 0
    wins: float = 0.0
    """The sum of the scores of those visits."""
    weight: float = 0.0
    """The sum of their importance ratios."""


Cells = dict[str, Cell]
"""By format."""


@dataclass(frozen=True)
class Policy:
    formats: dict[str, Format]
    types: dict[str, str] = field(default_factory=dict)
    """Each task type, with its description."""
    roles: dict[str, str] = field(default_factory=dict)
    """How each agent is described to the classifier."""
    cells: dict[str, dict[str, Cells]] = field(default_factory=dict)
    """By receiver, and then by type."""
    choices: dict[str, dict[str, str]] = field(default_factory=dict)
    """By receiver, and then by type: the format to send."""
    chooser: Literal["table", "llm", "llm_or_rare"] = "table"
    """The last two are baselines, which ignore `choices`."""

    def choices_for(self, receiver: str) -> dict[str, str]:
        return self.choices.get(receiver) or self.choices.get(ANYONE, {})

    @property
    def used(self) -> list[str]:
        """The formats that it can send, other than plain."""
        chosen = {name for by_type in self.choices.values() for name in by_type.values()}
        return sorted((chosen if self.chooser == "table" else {*self.formats}) - {PLAIN})

    def table(self) -> list[dict[str, Any]]:
        """A row for each format that was tried on a type, or that is chosen for it."""
        rows = []
        for receiver in self.cells | self.choices:
            cells, choices = self.cells.get(receiver, {}), self.choices.get(receiver, {})
            for kind in cells | choices:
                for name in self.formats:
                    cell, chosen = cells.get(kind, {}).get(name, Cell()), choices.get(kind) == name
                    if cell.visits or chosen:
                        rows.append(
                            {"receiver": receiver, "task_type": kind, "format": name}
                            | {"value": cell.value if cell.visits else None, "chosen": chosen}
                            | {"visits": cell.visits, "wins": cell.wins}
                        )
        return rows

    def describe(self) -> str:
        if self.chooser != "table":
            return "formats chosen by the model"
        return f"messages as {' or '.join(self.used) or PLAIN}"
