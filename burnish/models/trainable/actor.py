"""Choose actions with a model, under any of its adapters or none."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from random import Random
from typing import Any

import torch
from peft import PeftModel

from burnish.models.trainable.network import Network
from burnish.models.trainable.tree import Question

REMEMBERED = 50_000


class Actor:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._peft: Any = None
        self._names: dict[Path, str] = {}
        self._scores: dict[tuple[Path | None, Question], torch.Tensor] = {}

    def best(self, adapter: Path | None, questions: Sequence[Question]) -> list[tuple[int, int]]:
        """For each question, the option, and how many of its options' tokens were read."""
        found: dict[int, tuple[int, int]] = {}
        with self._using(adapter):
            for pack in self.network.packs(questions, whole=False):
                found.update(
                    zip(pack, self.network.best([questions[n] for n in pack]), strict=True)
                )
        return [found[n] for n in range(len(questions))]

    @torch.no_grad()
    def draw(
        self,
        adapter: Path | None,
        questions: Sequence[Question],
        temperature: float,
        seeds: Sequence[int],
    ) -> list[tuple[int, int]]:
        """As `best`, but by the policy's probabilities."""
        if len(self._scores) > REMEMBERED:
            self._scores.clear()
        new = [q for q in dict.fromkeys(questions) if (adapter, q) not in self._scores]
        with self._using(adapter):
            for pack in self.network.packs(new):
                scores, _ = self.network.scores([new[n] for n in pack])
                self._scores.update(zip(((adapter, new[n]) for n in pack), scores, strict=True))
        drawn = []
        for question, seed in zip(questions, seeds, strict=True):
            chances = (self._scores[adapter, question] / temperature).softmax(0).tolist()
            (option,) = Random(seed).choices(range(len(chances)), chances)
            drawn.append((option, sum(map(len, question.options))))
        return drawn

    def _using(self, adapter: Path | None) -> AbstractContextManager[Any]:
        if not adapter:
            return self._peft.disable_adapter() if self._peft else nullcontext()
        if adapter not in self._names:
            name = f"adapter_{len(self._names)}"
            if self._peft:
                self._peft.load_adapter(adapter, name)
            else:
                self._peft = PeftModel.from_pretrained(self.network.model, adapter, name)
            self._names[adapter] = name
        self._peft.set_adapter(self._names[adapter], inference_mode=True)
        return nullcontext()
