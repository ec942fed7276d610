"""How a wolf's decoding settings are first drawn, and how they move toward the leaders'."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from burnish.tasks.candidate import Decoding

Rule = Literal["weighted_mean", "one_leader", "classic"]

WEIGHTS = (0.5, 0.3, 0.2)
"""Of alpha, beta and delta. The paper asks only that they fall, and sum to 1."""


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    mean: float
    spread: float
    unset: float
    """What an endpoint uses when the setting is left out."""

    def clip(self, value: float) -> float:
        return round(min(self.high, max(self.low, value)), 2)


RANGES = {
    "temperature": Range(0.0, 1.0, mean=0.6, spread=0.2, unset=1.0),
    "top_p": Range(0.1, 1.0, mean=0.85, spread=0.1, unset=1.0),
    "frequency_penalty": Range(0.0, 1.0, mean=0.1, spread=0.1, unset=0.0),
    "presence_penalty": Range(0.0, 1.0, mean=0.1, spread=0.1, unset=0.0),
}


def draw(random: Random, max_tokens: Sequence[int], refused: Collection[str]) -> Decoding:
    drawn: dict[str, Any] = {
        name: span.clip(random.gauss(span.mean, span.spread))
        for name, span in RANGES.items()
        if name not in refused
    }
    return Decoding(**drawn, max_tokens=random.choice(max_tokens))


def move(
    random: Random,
    wolf: Decoding,
    leaders: Sequence[Decoding],
    *,
    rule: Rule,
    sigma: float,
    progress: float,
    refused: Collection[str],
) -> Decoding:
    """`progress` runs from 0 to 1 over the rounds. The token limit is one leader's, unchanged."""
    weights = [weight / sum(WEIGHTS[: len(leaders)]) for weight in WEIGHTS[: len(leaders)]]
    chosen = random.choices(range(len(leaders)), weights)[0]
    a = 2 * (1 - progress)
    moved: dict[str, Any] = {}
    for name, span in RANGES.items():
        own, *targets = (one.given().get(name, span.unset) for one in (wolf, *leaders))
        match rule:
            case "weighted_mean":  # Section 3.2
                draws = (random.gauss(target, sigma) for target in targets)
                value = sum(w * x for w, x in zip(weights, draws, strict=True))
            case "one_leader":  # Algorithm 2
                value = random.gauss(targets[chosen], sigma)
            case "classic":  # Algorithm 1
                distances = (abs(random.uniform(0, 2) * target - own) for target in targets)
                steps = sum(random.uniform(-a, a) * distance for distance in distances)
                value = (sum(targets) - steps) / len(targets)
        if name not in refused:
            moved[name] = span.clip(value)
    return Decoding(**moved, max_tokens=leaders[chosen].max_tokens)
