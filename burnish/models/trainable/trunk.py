"""What the frozen lower layers make of a token never changes, so it is computed once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch

ROOM = 2**30
"""Bytes. Past this, new tokens are computed each time."""


class Trunk:
    def __init__(self, layers: Sequence[Any], frozen: int) -> None:
        self._kept: dict[int, torch.Tensor] = {}
        self._keys: Sequence[int] = ()
        self._known, self._size, self._in_tuples = False, 0, False
        for layer in layers[:frozen]:
            layer.forward = partial(self._unless_known, layer.forward)
        if frozen:
            layers[frozen].register_forward_pre_hook(self._hand_on)

    @contextmanager
    def reading(self, keys: Sequence[int]) -> Iterator[None]:
        """Around one pass over tokens with these keys."""
        self._keys, self._known = keys, all(key in self._kept for key in keys)
        try:
            yield
        finally:
            self._keys, self._known = (), False

    def _unless_known(
        self, forward: Callable[..., Any], hidden: Any, *rest: Any, **named: Any
    ) -> Any:
        if self._known:
            return (hidden, None) if self._in_tuples else hidden
        output = forward(hidden, *rest, **named)
        self._in_tuples = isinstance(output, tuple)
        return output

    def _hand_on(self, _: object, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        hidden, *rest = inputs
        if self._known:
            hidden = torch.stack([self._kept[key] for key in self._keys])[None]
        elif self._size < ROOM and (
            new := [n for n, k in enumerate(self._keys) if k not in self._kept]
        ):
            rows = hidden[0, new].detach()
            self._kept.update(zip((self._keys[n] for n in new), rows, strict=True))
            self._size += rows.nbytes
        return hidden, *rest
