"""The local search's two kinds of move: deal two batches out anew, or swap two orders."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from burnish.envs.warehouse.floor import Floor
from burnish.envs.warehouse.orders import Order
from burnish.envs.warehouse.pool import Array, Objective, Pool

LEAST_GAIN = 1e-6

SORTINGS: dict[str, Callable[[Floor, Order], Any]] = {
    "aisle": lambda floor, order: sorted((floor.x[n.aisle] for n in order.lines), reverse=True),
    "zone": lambda floor, order: sorted(map(floor.zone, order.lines)),
    "depth": lambda _, order: max(line.y for line in order.lines),
    "product": lambda _, order: min(line.sku for line in order.lines),
}


@dataclass(frozen=True)
class Deal:
    """Two batches' orders, sorted together and cut in two."""

    sorting: str
    pair: Array
    halves: Array
    gain: float

    def made(self, batches: Array) -> Array:
        batches = batches.copy()
        batches[self.pair] = self.halves
        return batches


class Dealer:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._ranks = pool, {}
        for name, key in SORTINGS.items():
            keys = [key(pool.floor, order) for order in pool.orders]
            self._ranks[name] = np.argsort(
                [*sorted(range(pool.blank), key=keys.__getitem__), pool.blank]
            )

    def best(self, batches: Array, objective: Objective) -> Iterator[Deal]:
        """For each sorting, the deal that gains most, if any gains."""
        for deals in self._gainful(batches, objective):
            yield from deals[:1]

    def deal_while_it_pays(self, batches: Array, objective: Objective) -> Array:
        """In each round, the best deals that share no batch."""
        while deals := list(chain(*self._gainful(batches, objective))):
            dealt: set[int] = set()
            for deal in sorted(deals, key=lambda deal: -deal.gain):
                if dealt.isdisjoint(deal.pair):
                    dealt.update(deal.pair)
                    batches = deal.made(batches)
        return batches

    def _gainful(self, batches: Array, objective: Objective) -> Iterator[list[Deal]]:
        """For each sorting, its best few."""
        pool, pairs = self._pool, np.stack(np.triu_indices(len(batches), 1), -1)
        now = pool.costs(batches, objective)[pairs].sum(-1)
        both = batches[pairs].reshape(len(pairs), 2 * pool.width)
        for name, ranks in self._ranks.items() if len(pairs) else ():
            halves = np.take_along_axis(both, ranks[both].argsort(), -1).reshape(-1, 2, pool.width)
            gains = now - pool.costs(halves, objective).sum(-1)
            best = np.argsort(-gains, kind="stable")[: 2 * len(batches)]
            yield [Deal(name, pairs[n], halves[n], gains[n]) for n in best if gains[n] > LEAST_GAIN]


def swap_while_it_pays(pool: Pool, batches: Array, objective: Objective) -> Array:
    """Always the best swap. A swap with a blank moves one order."""
    batches, width = batches.copy(), pool.width
    slots, owner = batches.reshape(-1), np.repeat(np.arange(len(batches)), width)
    others = np.array([np.delete(np.arange(width), n) for n in range(width)])
    saved = np.zeros((len(slots), pool.blank + 1))
    """What a slot's batch would save with each order in that slot."""
    changed = list(range(len(batches)))
    while True:
        for n in changed:
            rest = pool.loads[batches[n][others]].joined()
            after = pool.cost(rest[:, None] | pool.loads[None], objective)
            saved[owner == n] = pool.costs(batches[n], objective) - after
        gains = np.where(owner[:, None] == owner, 0, saved[:, slots] + saved[:, slots].T)
        one, other = divmod(int(gains.argmax()), len(slots))
        if gains[one, other] <= LEAST_GAIN:
            return batches
        slots[[one, other]] = slots[[other, one]]
        changed = [owner[one], owner[other]]
