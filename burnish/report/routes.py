"""The pickers' routes, before and after batching."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from burnish.envs.warehouse.floor import Floor, length
from burnish.envs.warehouse.results import Batch, Batched, seconds_per_item

SHOWN = 4


def routes(batched: Batched) -> Figure:
    """A few trips of each side, evenly spread from its shortest to its longest."""
    figure = Figure((12, 5.4), layout="constrained")
    sides = {
        "First come, first served": (batched.as_they_came, "#2f6db5"),
        f"Batched by `{batched.batcher}`": (batched.batches, "#c2681a"),
    }
    for part, (name, (batches, colour)) in zip(
        figure.subfigures(2, squeeze=False).flat, sides.items(), strict=True
    ):
        metres = [length(batched.floor.route(batch.orders)) for batch in batches]
        estimate = "simulated" if batched.simulated else "estimated"
        totals = f"{len(batches)} trips, {sum(metres):,.0f} m, {seconds_per_item(batches):.1f} s"
        part.suptitle(f"{name}: {totals} per item ({estimate})", x=0.01, ha="left", fontsize=11)
        ranked = sorted(range(len(batches)), key=metres.__getitem__)
        spread = (ranked[(2 * n + 1) * len(ranked) // (2 * SHOWN)] for n in range(SHOWN))
        for place, n in enumerate(dict.fromkeys(spread), 1):
            _draw(axes := part.add_subplot(1, SHOWN, place), batched.floor, batches[n], colour)
            axes.set_title(f"batch {n + 1}: {metres[n]:.0f} m", fontsize=9, color="#5d6873")
    return figure


def _draw(axes: Axes, floor: Floor, batch: Batch, colour: str) -> None:
    picks = [(floor.x[line.aisle], line.y) for order in batch.orders for line in order.lines]
    axes.vlines(list(floor.x.values()), floor.front, floor.back, "#e2e6ea", linewidth=4)
    axes.plot(*zip(*floor.route(batch.orders), strict=True), color=colour, linewidth=1.4)
    axes.plot(*zip(*picks, strict=True), "o", color="#1f262d", markersize=3)
    axes.plot(*floor.depot, "s", color=colour, markersize=8)
    axes.set_axis_off()
