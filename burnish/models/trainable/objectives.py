"""What the policy is taught about one state."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from burnish.models.trainable.tree import Question


@dataclass(frozen=True)
class Clipped:
    """PPO's objective, for all the visits to a state at once."""

    question: Question
    before: Sequence[float]
    """Each action's log-probability during the rollout."""
    gains: Sequence[float]
    """The sum of each action's advantages, as a share of the visits."""
    weight: float
    clip: float
    entropy: float

    def loss(self, logs: torch.Tensor) -> torch.Tensor:
        ratio, gains = (logs - logs.new_tensor(self.before)).exp(), logs.new_tensor(self.gains)
        surrogate = torch.minimum(ratio * gains, ratio.clamp(1 - self.clip, 1 + self.clip) * gains)
        return -self.weight * (surrogate.sum() - self.entropy * (logs.exp() * logs).sum())


@dataclass(frozen=True)
class Known:
    """Where each action's reward is known: the logarithm of the expected reward.

    Its gradient is the exact policy gradient over the state's value, so it does not fade on the
    rows that the policy gets most wrong.
    """

    question: Question
    right: Sequence[int]

    def loss(self, logs: torch.Tensor) -> torch.Tensor:
        return -logs[list(self.right)].logsumexp(0)


Lesson = Clipped | Known
