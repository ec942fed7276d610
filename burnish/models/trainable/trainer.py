"""Tune a policy's LoRA weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers.pytorch_utils import Conv1D

from burnish.models.trainable.critic import Critic
from burnish.models.trainable.network import Network
from burnish.models.trainable.objectives import Lesson
from burnish.models.trainable.tree import Question
from burnish.models.trainable.trunk import Trunk

WARM_UP = 10
"""Steps over which the learning rate rises, while Adam learns the gradients' size."""


class Trainer:
    def __init__(
        self,
        network: Network,
        *,
        rank: int,
        depth: float,
        modules: Sequence[str],
        seed: int,
        start: Path | None = None,
    ) -> None:
        """Tunes the top `depth` of the layers, from the adapter in `start` if it has that shape."""
        self.network, model = network, network.model
        layers = _layers(model)
        tuned = list(range(min(round((1 - depth) * len(layers)), len(layers) - 1), len(layers)))
        config = LoraConfig(
            r=rank,
            lora_alpha=2 * rank,
            target_modules=list(modules) or _linear_names(layers[-1]),
            layers_to_transform=tuned,
            fan_in_fan_out=any(isinstance(part, Conv1D) for part in model.modules()),
            task_type="CAUSAL_LM",
        )
        self.continues = bool(start and _shape(LoraConfig.from_pretrained(start)) == _shape(config))
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            if self.continues:
                self._peft = PeftModel.from_pretrained(model, start, is_trainable=True).eval()
            else:
                self._peft = get_peft_model(model, config).eval()
            self.critic = Critic(model.get_output_embeddings().in_features, model.device)
        network.trunk = Trunk(layers, tuned[0])
        self.weights = {name: w for name, w in model.named_parameters() if w.requires_grad}
        self._optimiser = torch.optim.AdamW(self.weights.values(), weight_decay=0, fused=True)
        self._steps, self._read = 0, set[int]()

    @torch.no_grad()
    def look(self, questions: Sequence[Question]) -> list[tuple[list[float], torch.Tensor]]:
        """For each, its options' log-probabilities and what the critic sees of it."""
        seen = {}
        for pack in self._packs(questions):
            scores, hidden = self.network.scores([questions[n] for n in pack])
            for n, own, state in zip(pack, scores, hidden, strict=True):
                seen[n] = own.log_softmax(0).tolist(), state
        return [seen[n] for n in range(len(questions))]

    def observe(self, states: Sequence[torch.Tensor]) -> None:
        self.critic.observe(torch.stack(list(states)))

    def gradients(self, lessons: Sequence[Lesson]) -> list[float]:
        """Of the mean loss. Gives each lesson's loss."""
        self._optimiser.zero_grad()
        found: dict[int, float] = {}
        for pack in self._packs([lesson.question for lesson in lessons]):
            scores, _ = self.network.scores([lessons[n].question for n in pack])
            pairs = zip(pack, scores, strict=True)
            losses = torch.stack([lessons[n].loss(own.log_softmax(0)) for n, own in pairs])
            (losses.sum() / len(lessons)).backward()
            found.update(zip(pack, losses.tolist(), strict=True))
        return [found[n] for n in range(len(lessons))]

    def step(self, lessons: Sequence[Lesson], rate: float) -> list[float]:
        losses = self.gradients(lessons)
        self._steps += 1
        self._optimiser.param_groups[0]["lr"] = rate * min(1, self._steps / WARM_UP)
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0, error_if_nonfinite=True)
        self._optimiser.step()
        return losses

    def save(self, file: IO[bytes]) -> None:
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        own = {"weights": self.weights, "steps": self._steps, "states": self.critic.states}
        torch.save(parts | own, file)

    @torch.no_grad()
    def restore(self, path: Path) -> None:
        """On any device, whichever saved it."""
        saved = torch.load(path, self.network.model.device, weights_only=True)
        for name, part in self._parts().items():
            part.load_state_dict(saved[name])
        for name, weights in self.weights.items():
            weights.copy_(saved["weights"][name])
        self._steps, self.critic.states = saved["steps"], saved["states"]

    def export(self, folder: Path) -> None:
        self._peft.save_pretrained(folder, save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # An empty form.

    def _parts(self) -> dict[str, Any]:
        critic = self.critic
        return {"adam": self._optimiser, "critic": critic.layers, "critic_adam": critic.optimiser}

    def _packs(self, questions: Sequence[Question]) -> list[list[int]]:
        """One new question would take a whole pack through the trunk, so new ones go apart."""
        keys, packs = [hash(question) for question in questions], []
        for known in (True, False):
            places = [n for n, key in enumerate(keys) if (key in self._read) == known]
            found = self.network.packs([questions[n] for n in places])
            packs += [[places[n] for n in pack] for pack in found]
        self._read.update(keys)
        return packs


def _layers(model: Any) -> Sequence[Any]:
    lists = (part for part in model.modules() if isinstance(part, torch.nn.ModuleList))
    return list(next(part for part in lists if len(part) == model.config.num_hidden_layers))


def _linear_names(layer: Any) -> list[str]:
    found = (n for n, part in layer.named_modules() if isinstance(part, torch.nn.Linear | Conv1D))
    return sorted({name.rpartition(".")[2] for name in found})


def _shape(config: Any) -> tuple[Any, ...]:
    return config.r, set(config.target_modules), config.layers_to_transform
