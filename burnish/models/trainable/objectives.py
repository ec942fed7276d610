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
    losses: Sequence[float]
    """The sums of each action's advantages above and below 0, as a share of the visits."""
    weight: float
    clip: float
    entropy: float

    def loss(self, logs: torch.Tensor) -> torch.Tensor:
        before, gains, losses = logs.new_tensor([self.before, self.gains, self.losses])
        ratio = (logs - before).exp()
        surrogate = gains * ratio.clamp(max=1 + self.clip) + losses * ratio.clamp(min=1 - self.clip)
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
