"""The batchers that need no language model."""

import numpy as np

from burnish.envs.warehouse.moves import LEAST_GAIN, Dealer, swap_while_it_pays
from burnish.envs.warehouse.pool import DISTANCE, Array, Objective, Pool


def first_come(pool: Pool) -> Array:
    groups, room = list[list[int]](), 0.0
    for n, order in enumerate(pool.orders):
        if not groups or len(groups[-1]) == pool.width or order.items > room:
            groups.append([])
            room = pool.capacity.items or np.inf
        groups[-1].append(n)
        room -= order.items
    return pool.batches(groups)


def savings(pool: Pool, objective: Objective = DISTANCE) -> Array:
    """Clarke and Wright: join the two trips that save most, and work the savings out again."""
    groups = [[n] for n in range(pool.blank)]
    loads = pool.loads[np.arange(pool.blank)]  # A copy, in which trips grow.
    sizes, alone = np.ones(len(groups)), pool.cost(loads, objective)
    saved = np.zeros((len(groups), len(groups)))

    def rate(n: int) -> None:
        gains = alone[n] + alone - pool.cost(loads[n] | loads, objective)
        saved[n] = saved[:, n] = np.where(sizes[n] + sizes <= pool.width, gains, 0)
        saved[n, n] = 0

    for n in range(len(groups)):
        rate(n)
    while saved.max() > LEAST_GAIN:
        kept, gone = divmod(int(saved.argmax()), len(groups))
        groups[kept], groups[gone] = groups[kept] + groups[gone], []
        for name, joined in vars(loads[kept] | loads[gone]).items():
            getattr(loads, name)[kept] = joined
        sizes[[kept, gone]], alone[kept] = (
            (len(groups[kept]), np.inf),
            pool.cost(loads[kept], objective),
        )
        saved[gone] = saved[:, gone] = 0
        rate(kept)
    return pool.batches(filter(None, groups))


def local_search(pool: Pool, objective: Objective) -> Array:
    """Deals and swaps until neither gains, from two starts. The better end counts."""
    dealer = Dealer(pool)

    def descend(batches: Array) -> Array:
        batches = dealer.deal_while_it_pays(batches, objective)
        swapped = swap_while_it_pays(pool, batches, objective)
        return batches if np.array_equal(swapped, batches) else descend(swapped)

    ends = map(descend, (first_come(pool), savings(pool, objective)))
    return min(ends, key=lambda batches: pool.costs(batches, objective).sum())
