"""Batch a warehouse's orders."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from burnish.api.optimise import Location

if TYPE_CHECKING:
    from burnish.envs.warehouse.results import Batched, Comparison


def batch(
    task: Location,
    orders: Location | None = None,
    batcher: str = "learnt",
    *,
    home: Location | None = None,
) -> "Batched":
    """Batch a file of new orders, or else the task's latest day."""
    from burnish.flows.batching import Desk
    from burnish.storage.home import Home

    return Desk.open(Home(home), Path(task)).batch(Path(orders) if orders else None, batcher)


def batchers(
    task: Location, names: Sequence[str] = (), *, home: Location | None = None
) -> "Comparison":
    """Compare batchers on the held-out days; by default, all that are ready."""
    from burnish.flows.batching import Desk
    from burnish.storage.home import Home

    return Desk.open(Home(home), Path(task)).compare(names)
