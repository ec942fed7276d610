"""What commands and the Python API return. `--json` prints these fields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Result:
    run_id: str
    task: str
    status: str = "finished"
    calls: int = 0
    tokens: int = 0
    dollars: float = 0.0
    score: float | None = None
    rows: int = 0
    interval: tuple[float, float] | None = None
    errors: int = 0
    truncated: int = 0
    answer_tokens: float | None = None
    episodes: dict[str, float] | None = None
    """In an environment, the mean `steps` and discounted `return`."""
    candidate_id: str | None = None
    version: int = 0
    """The champion's version when the run ended. 0 is the task's own prompt."""
    fall: float | None = None
    """How far the champion has dropped on held-out rows, if that is beyond chance."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class RunResult(Result):
    """`score` is the winner's and `baseline` the champion's; `interval` is the gain's, at 95%."""

    promoted: bool = False
    passed: str | None = None
    """`gain` or `saving`, if the winner passed the gate."""
    verdict: str = ""
    baseline: float | None = None
    p_value: float = 1.0
    alpha: float = 0.0
    fixed: int = 0
    broken: int = 0
    baseline_tokens: float | None = None
    baseline_episodes: dict[str, float] | None = None
    search_baseline: float | None = None
    search_score: float | None = None
    search_rows: int = 0
    """The training rows on which the search scored both."""
    winner: str = ""
    instruction: str = ""


@dataclass(frozen=True, kw_only=True)
class EvalResult(Result):
    split: str = "test"
    is_version: bool = True
    """False if a candidate was named by its id."""
    by_temperature: list[list[float]] = field(default_factory=list)
    """Each temperature, with the score at it."""
    variation: float | None = None
    """The mean distance of those scores from the one at temperature 0."""
    entailment: dict[str, float] | None = None
    """How often rewritten messages kept their meaning, if that was asked and there were any."""


@dataclass(frozen=True, kw_only=True)
class AskResult(Result):
    answer: str = ""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    task: str
    methods: list[str]
    agents: list[str]
    """Those of a team, or that a program makes as it is imported."""
    train_rows: int
    test_rows: int
    gate_rows: int
    alpha: float
    """The level of the next test."""
    smallest_gain: float | None
    """The least gain that can pass: that of a winner which breaks no row."""
    likely_gain: float | None
    """The least true gain that passes four times in five, if 2% of the rows break."""
    calls: int
    """What the budget is expected to allow."""
    tokens: int
    dollars: float | None
    example: str
    """The first training row, as the model will see it."""
    notes: list[str]


@dataclass(frozen=True)
class Progress:
    run_id: str
    stage: str
    round: int | None = None
    best: float | None = None
    success: float | None = None
    """While weights are trained: in the last update."""
    calls: int = 0
    tokens: int = 0
    used: float = 0.0
    """The share that is spent of the tightest limit."""
    seconds_left: float | None = None

    def __str__(self) -> str:
        parts = [self.stage + (f", round {self.round}" if self.round else "")]
        if self.best is not None:
            parts.append(f"best {self.best:.1%}")
        if self.success is not None:
            parts.append(f"success {self.success:.1%}, {self.used:.0%} trained")
        elif self.calls:
            parts.append(f"{self.calls:,} calls, {self.used:.0%} of the budget")
        if self.seconds_left is not None:
            parts.append("up to {}:{:02} left".format(*divmod(round(self.seconds_left), 60)))
        return " | ".join(parts)


Watch = Callable[[Progress], None]


def stored_result(kind: str, values: dict[str, Any]) -> Result:
    kinds: dict[str, type[Result]] = {"run": RunResult, "eval": EvalResult, "ask": AskResult}
    values = values | {"interval": values["interval"] and tuple(values["interval"])}
    return kinds[kind](**values)
