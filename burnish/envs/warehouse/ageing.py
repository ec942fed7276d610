"""How a virtual warehouse holds up, days after it was fitted."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from statistics import fmean

from burnish.envs.warehouse import virtual
from burnish.envs.warehouse.batchers import local_search
from burnish.envs.warehouse.pool import EXPERT, Objective
from burnish.envs.warehouse.site import Site
from burnish.errors import BadInput

AGES = (1, 5, 10, 15)


@dataclass(frozen=True)
class Aged:
    days_later: int
    days: int
    """The held-out days that have five logged days so long before them."""
    error: float | None = None
    learnt: float | None = None
    """Seconds per item, from local search on that model."""
    expert: float | None = None
    """The same on the expert's formula."""


def ageing(site: Site) -> list[Aged]:
    logged, learnt = list(site.log or site.days), cache(site.learnt)

    @cache
    def each(day: date, objective: Objective) -> float:
        pools = site.waves(site.days[day])
        seconds = sum(site.seconds(day, pool, local_search(pool, objective)) for pool in pools)
        return seconds / sum(order.items for order in site.days[day])

    def at(age: int) -> Aged:
        ends = {day: day - timedelta(age - 1) for day in site.held_out if day in logged}
        models = {}
        for day, end in ends.items():
            with suppress(BadInput):  # Too few trips.
                if sum(earlier < end for earlier in logged) >= virtual.DAYS:
                    models[day] = learnt(end)
        if not models:
            return Aged(age, 0)
        return Aged(
            age,
            len(models),
            fmean(virtual.error(site.floor, model, site.trips([d])) for d, model in models.items()),
            fmean(each(day, model) for day, model in models.items()),
            fmean(each(day, EXPERT) for day in models),
        )

    return [at(age) for age in AGES]
