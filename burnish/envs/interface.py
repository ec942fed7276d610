"""What an environment is, and one episode in it."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Protocol

from burnish.errors import BurnishError, Stopped
from burnish.usercode import described

Info = Mapping[str, Any]
"""`actions` lists the valid ones. `success`, `measures` and `robot` are optional."""


class Env(Protocol):
    """As in Gymnasium, with text. docs/environments.md lists what else it may have."""

    def reset(self, *, seed: int) -> tuple[str, Info]: ...

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]: ...


@dataclass(frozen=True)
class World:
    name: str
    make: Callable[[], Env]
    source: str
    """A digest of its code or data."""
    most_steps: int
    discount: float


@dataclass(frozen=True)
class View:
    text: str
    actions: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    success: float
    steps: int
    reward: float
    """The discounted return."""
    measures: dict[str, float] = field(default_factory=dict)


class EnvFailed(Stopped):
    """The environment raised an error, or broke the interface."""


class Episode:
    """Robots take turns. A step is a round of turns, which ends when an earlier robot is next."""

    def __init__(self, world: World, seed: int) -> None:
        self._world, self._seed = world, seed
        self.steps, self.terminated, self.over = 0, False, False
        self._reward = self._success = 0.0
        self._measures: dict[str, float] = {}
        with self._guarded():
            self._env = world.make()
            self._see(*_parts("reset", self._env.reset(seed=seed), "observation, info"))

    @property
    def outcome(self) -> Outcome:
        return Outcome(self._success, self.steps, self._reward, self._measures)

    def play(self, action: str) -> float:
        """Gives the reward."""
        with self._guarded():
            shape, robot = "observation, reward, terminated, truncated, info", self.robot
            text, reward, terminated, truncated, info = _parts(
                "step", self._env.step(action), shape
            )
            if not isinstance(reward, Real) or not math.isfinite(reward):
                raise TypeError(f"the reward should be a number, and is {reward!r}")
            self._reward += self._world.discount**self.steps * float(reward)
            self.terminated, self.over = bool(terminated), bool(terminated or truncated)
            self._see(text, info)
            self.steps += self.over or self.robot <= robot
            self.over |= self.steps >= self._world.most_steps
            self._success = float(info.get("success", self.terminated and float(reward) > 0))
            self._measures = {str(k): float(v) for k, v in info.get("measures", {}).items()}
            if not 0 <= self._success <= 1:
                raise ValueError(f"info['success'] runs from 0 to 1, and is {self._success}")
        return float(reward)

    def close(self) -> None:
        with self._guarded():
            getattr(self._env, "close", lambda: None)()

    def _see(self, text: object, info: object) -> None:
        if not isinstance(text, str) or not isinstance(info, Mapping):
            raise TypeError("the observation should be text, and the info a dict")
        actions = info.get("actions", ())
        if not are_actions(actions):
            raise TypeError(f"info['actions'] should be a list of texts, and is {actions!r}")
        self.view = View(text, tuple(dict.fromkeys(actions)))
        self.robot = int(info.get("robot", 0))
        if not self.view.actions and not self.over:
            raise ValueError("info['actions'] lists no action, though the episode is not over")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except BurnishError:
            raise
        except Exception as error:
            where = f"{self._world.name}, at step {self.steps + 1} with seed {self._seed}"
            raise EnvFailed(f"the environment {where}: {described(error)}") from error


def are_actions(given: Any) -> bool:
    return not isinstance(given, str) and all(isinstance(a, str) and a.strip() for a in given)


def _parts(method: str, result: object, shape: str) -> tuple[Any, ...]:
    if not isinstance(result, tuple) or len(result) != shape.count(",") + 1:
        raise TypeError(f"{method} should return ({shape})")
    return result
