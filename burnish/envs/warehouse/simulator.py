"""The ground truth where there is no log. Nothing that learns or searches may import this."""

from collections.abc import Sequence
from datetime import date
from math import pi, sin
from random import Random

from burnish.envs.warehouse.floor import Floor, length
from burnish.envs.warehouse.orders import Order

SET_UP, ZONE_CHANGE, STOP, ITEM = 45.0, 10.0, 6.0, 2.5
CROWDED = 24.0
"""Like those, in seconds: the most that it takes to get a cart into and out of an aisle."""
METRES_PER_SECOND = 0.9
NOISE = 0.05


def simulate(floor: Floor, day: date, orders: Sequence[Order]) -> float:
    """The seconds of one trip. The same trip on the same day takes the same time."""
    lines = [line for order in orders for line in order.lines]
    aisles, zones = {line.aisle for line in lines}, {floor.zone(line) for line in lines}
    walking = length(floor.route(orders)) / METRES_PER_SECOND * (1 + 0.1 * _tide("pace", day))
    queueing = sum(CROWDED * ((1 + _tide(aisle, day)) / 2) ** 2 for aisle in sorted(aisles))
    stops = len({(line.sku, line.x, line.y) for line in lines})
    handling = STOP * stops + ITEM * sum(line.quantity for line in lines)
    luck = Random(f"{day}{sorted(order.name for order in orders)}").lognormvariate(0, NOISE)
    return luck * (SET_UP + walking + queueing + ZONE_CHANGE * (len(zones) - 1) + handling)


def _tide(name: str, day: date) -> float:
    """Drifts between -1 and 1, over one to two months."""
    random = Random(name)
    return sin(2 * pi * (day.toordinal() / random.uniform(30, 60) + random.random()))
