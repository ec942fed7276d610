"""One warehouse: its days of orders, its log, and what can be learnt from that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain

from burnish.envs.warehouse import virtual
from burnish.envs.warehouse.batchers import first_come, savings
from burnish.envs.warehouse.floor import Floor
from burnish.envs.warehouse.orders import Order, Trip
from burnish.envs.warehouse.pool import Array, Capacity, Objective, Pool
from burnish.envs.warehouse.simulator import simulate
from burnish.errors import BadInput

WIDEST_AISLE = 10.0


@dataclass(frozen=True)
class Site:
    days: Mapping[date, Sequence[Order]]
    log: Mapping[date, Sequence[Trip]] | None
    """The owner's. Without one, trips are simulated."""
    capacity: Capacity
    wave: int
    test_days: int
    arriving: Sequence[Order] = ()
    """Orders of a new day, which may reach aisles that the others did not."""

    def __post_init__(self) -> None:
        first: dict[str, float] = {}
        for order in chain(*self.days.values(), self.arriving):
            for line in order.lines:
                if abs(first.setdefault(line.aisle, line.x) - line.x) > WIDEST_AISLE:
                    raise BadInput(
                        f"{order.place}: aisle '{line.aisle}' is at x = {line.x:g} here, and at "
                        f"{first[line.aisle]:g} before; aisles run along y, in metres, and each "
                        "needs a name of its own"
                    )
            if order.items > (most := self.capacity.items or order.items):
                raise BadInput(
                    f"{order.place or 'generated orders'}: order '{order.name}' has {order.items} "
                    f"items, and a cart holds {most}; split the order, or raise `cart_items`"
                )

    @cached_property
    def floor(self) -> Floor:
        return Floor(chain(*self.days.values(), self.arriving))

    @cached_property
    def held_out(self) -> list[date]:
        """From the last few logged days on, which are at most half of those."""
        logged = list(self.log or self.days)
        first = logged[-max(1, min(self.test_days, len(logged) // 2))]
        return [day for day in list(self.days)[1:] if day >= first]

    def waves(self, orders: Sequence[Order]) -> list[Pool]:
        """As they came. Batching one wave at a time keeps the work in proportion to the orders."""
        full = self.capacity.orders
        size = -(-len(orders) // (-(-len(orders) // self.wave) * full)) * full
        parts = (orders[n : n + size] for n in range(0, len(orders), size))
        return [Pool(self.floor, part, self.capacity) for part in parts]

    def trips(self, days: Iterable[date]) -> list[Trip]:
        """As logged. A simulated day batches half its orders as they came, and half by savings."""
        if self.log is not None:
            return [trip for day in days for trip in self.log.get(day, ())]
        return [
            Trip(orders, simulate(self.floor, day, orders))
            for day in days
            for half, batcher in enumerate((first_come, savings))
            if self.days[day][half::2]
            for pool in self.waves(self.days[day][half::2])
            for orders in pool.contents(batcher(pool))
        ]

    def learnt(self, before: date = date.max) -> Objective:
        """The virtual warehouse, from the last five logged days before that one."""
        days = [day for day in self.log or self.days if day < before][-virtual.DAYS :]
        return self._fitted(
            days, "the five days" + (f" before {before}" if before != date.max else "")
        )

    @cached_property
    def virtual(self) -> Objective:
        """All that training and the batchers under test know of time."""
        return self.learnt(*self.held_out[:1])

    def seconds(self, day: date, pool: Pool, batches: Array) -> float:
        """The ground truth. With a log, it is a second model, of the held-out days alone."""
        if self.referee:
            return float(pool.costs(batches, self.referee).sum())
        return sum(simulate(self.floor, day, orders) for orders in pool.contents(batches))

    @cached_property
    def notes(self) -> list[str]:
        try:
            model, _ = self.virtual, self.referee
        except BadInput as error:  # New orders can be batched all the same.
            return [f"Nothing can be trained or compared yet: {error}."]
        miss = virtual.error(self.floor, model, self.trips(self.held_out))
        truth = "simulated, since there is no log"
        if self.log is not None:
            truth = "from a second model, fitted to the held-out days' log alone"
        return [
            f"Picking times are {truth}. The virtual warehouse, which training sees, misses the "
            f"trips of the {len(self.held_out)} held-out days by {miss:.1%}."
        ]

    @cached_property
    def referee(self) -> Objective | None:
        which = f"the days from {self.held_out[0]} on"
        return self._fitted(self.held_out, which) if self.log else None

    def _fitted(self, days: Sequence[date], which: str) -> Objective:
        if len(trips := self.trips(days)) < virtual.FEWEST_TRIPS:
            need = f"a model of picking time needs {virtual.FEWEST_TRIPS}; add days, or their log"
            raise BadInput(f"{which} hold {len(trips)} timed trips, and {need}")
        return virtual.fit(self.floor, trips)
