"""A state's value, learnt from the policy's last hidden state."""

from collections.abc import Sequence

import torch

WIDTH = 128


class Critic:
    def __init__(self, features: int, device: torch.device) -> None:
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(features, WIDTH), torch.nn.Tanh(), torch.nn.Linear(WIDTH, 1)
        ).to(device)
        for weights in self.layers[-1].parameters():
            torch.nn.init.zeros_(weights)
        self.optimiser = torch.optim.AdamW(self.layers.parameters(), 1e-3, weight_decay=1.0)
        self.states = torch.empty(0, features, device=device)
        """Those of the last rollout."""

    def observe(self, hidden: torch.Tensor) -> None:
        """Hidden states share most of their size, and drift as the policy learns."""
        self.states = (hidden - hidden.mean(0)) / (hidden.std(0, correction=0) + 1e-3)

    @torch.no_grad()
    def values(self) -> list[float]:
        return list(self.layers(self.states)[:, 0].tolist())

    def fit(self, groups: Sequence[Sequence[int]], returns: Sequence[float], steps: int) -> float:
        """Bring the sum of each group's values toward its return. Gives the mean squared error."""
        device = self.states.device
        members = torch.tensor([state for group in groups for state in group], device=device)
        owners = torch.tensor([n for n, group in enumerate(groups) for _ in group], device=device)
        wanted = torch.tensor(returns, device=device)
        for _ in range(steps):
            sums = torch.zeros_like(wanted).index_add(
                0, owners, self.layers(self.states)[members, 0]
            )
            loss = (sums - wanted).square().mean()
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
        return float(loss.detach())
