"""The behaviour policy: a mixture of the Q table, an LLM's choice, and the rarely used."""

import math
from dataclasses import dataclass

from burnish.nodes.programs.post import rarity
from burnish.tasks.policy import Cells


def greedy(cells: Cells) -> str:
    """Of formats that tie, the first, which is plain."""
    return max(cells, key=lambda name: cells[name].value)


@dataclass(frozen=True)
class Behaviour:
    weights: tuple[float, float, float] = (0.5, 0.25, 0.25)
    """Of the Q table, the LLM and inverse frequency."""
    epsilon: float = 0.1
    temperature: float = 0.0

    def chances(self, cells: Cells, proposal: str | None) -> dict[str, float]:
        """Exact, since the LLM's `proposal` is drawn first and then has all of its weight."""
        q, llm, rare = (weight / sum(self.weights) for weight in self.weights)
        by_value, by_rarity = self._softmax(cells), rarity(cells)
        return {
            name: q * ((1 - self.epsilon) * by_value[name] + self.epsilon / len(cells))
            + llm * (name == proposal)
            + rare * by_rarity[name]
            for name in cells
        }

    def _softmax(self, cells: Cells) -> dict[str, float]:
        best = greedy(cells)
        if not self.temperature:
            return {name: float(name == best) for name in cells}
        top = cells[best].value
        weights = {n: math.exp((cell.value - top) / self.temperature) for n, cell in cells.items()}
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}
