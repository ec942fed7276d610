"""The floor that order lines imply: parallel aisles along y, with a cross-aisle at each end."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

from burnish.envs.warehouse.orders import Line, Order

BANDS = 5
"""Where the file names no zones, there are ten: so many bands of aisles, each in two halves."""

Point = tuple[float, float]


class Floor:
    def __init__(self, orders: Iterable[Order]) -> None:
        sides, depths = defaultdict(set), set()
        for line in (line for order in orders for line in order.lines):
            sides[line.aisle].add(line.x)
            depths.add(line.y)
        self.x = dict(sorted(((a, fmean(xs)) for a, xs in sides.items()), key=lambda p: p[::-1]))
        self.aisles = {aisle: n for n, aisle in enumerate(self.x)}
        self.front, self.back = min(depths) - 1, max(depths) + 1
        self.depot = min(self.x.values()), self.front

    def zone(self, line: Line) -> str:
        band = BANDS * self.aisles[line.aisle] // len(self.aisles)
        return line.zone or f"{band}{'ab'[2 * line.y > self.front + self.back]}"

    def route(self, orders: Iterable[Order]) -> list[Point]:
        """Aisle by aisle from the depot. Each is walked through, or entered and left at one end."""
        picks = defaultdict(list)
        for line in (line for order in orders for line in order.lines):
            picks[self.x[line.aisle]].append(line.y)
        front, back = self.front, self.back
        best = {front: [self.depot]}
        for x in sorted(picks):
            ways = defaultdict(list)
            for end, path in best.items():
                turn, other = (max(picks[x]), back) if end == front else (min(picks[x]), front)
                ways[end].append([*path, (x, end), (x, turn), (x, end)])
                ways[other].append([*path, (x, end), (x, other)])
            best = {end: min(paths, key=length) for end, paths in ways.items()}
        return [*best[front], self.depot]


def length(path: list[Point]) -> float:
    return sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in pairwise(path))
