"""Lay boxes and arrows out from left to right: a method's graph, and a run's lineage."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from burnish.report.story import Story

END = "END"
HEIGHT, GAP, DOWN, LETTER = 42, 54, 54, 7


@dataclass(frozen=True)
class Box:
    title: str
    detail: str = ""
    style: str = ""


class Place(NamedTuple):
    column: int
    x: int
    y: int
    width: int


@dataclass(frozen=True)
class Diagram:
    boxes: list[tuple[Place, Box]]
    arrows: list[dict[str, Any]]
    view: tuple[int, int, int, int]


def lay_out(boxes: dict[str, Box], arrows: list[tuple[str, str, str]]) -> Diagram:
    """Each box stands right of the earlier boxes that lead to it. Other arrows bow back."""
    depth: dict[str, int] = {}
    for name in boxes:
        before = (depth[a] + 1 for a, b, _ in arrows if (name in (b, END)) and a in depth)
        depth[name] = max(before, default=0)
    places, x = dict[str, Place](), 0
    for column in range(max(depth.values()) + 1):
        names = [name for name in boxes if depth[name] == column]
        width = 20 + LETTER * max(len(t) for n in names for t in (boxes[n].title, boxes[n].detail))
        places |= {name: Place(column, x, row * DOWN, width) for row, name in enumerate(names)}
        x += width + GAP
    drawn = [_arrow(places[a], places[b], label) for a, b, label in arrows]
    top = min([0, *(arrow["y"] - 14 for arrow in drawn)]) - 4
    bottom = max([*(p.y + DOWN for p in places.values()), *(arrow["y"] + 12 for arrow in drawn)])
    view = -4, top, x - GAP + 8, bottom - top
    return Diagram([(places[name], box) for name, box in boxes.items()], drawn, view)


def _arrow(start: Place, end: Place, label: str) -> dict[str, Any]:
    if (span := end.column - start.column) == 1:
        x1, y1, bow = start.x + start.width, start.y + HEIGHT // 2, 0
        x2, y2 = end.x, end.y + HEIGHT // 2
        label = label.partition(", or ")[0]  # There is room for one word between neighbours.
        path = f"M{x1} {y1}C{x1 + 22} {y1} {x2 - 28} {y2} {x2} {y2}"
    else:  # Forward over the boxes between, or back under them.
        bow = (10 + 16 * max(abs(span), 1)) * (-1 if span > 0 else 1)
        y1, y2 = (place.y + HEIGHT * (bow > 0) for place in (start, end))
        x1, x2 = start.x + start.width // 2 + 12, end.x + end.width // 2 + 5 * min(span - 1, 0)
        path = f"M{x1} {y1}C{x1} {y1 + bow} {x2} {y2 + bow} {x2} {y2}"
    middle = {"x": (x1 + x2) // 2, "y": (y1 + y2) // 2 + bow * 3 // 4 - 4}
    return middle | {"path": path, "label": label}


def method(outline: dict[str, Any]) -> Diagram:
    labels: dict[tuple[str, str], list[str]] = {}
    for arrow in outline["arrows"]:
        for ends in ((a, b) for a in arrow["sources"] for b in arrow["targets"]):
            labels.setdefault(ends, []).extend(filter(None, [arrow["label"]]))
    order = ["START"]
    for name in order:
        order += [b for a, b in labels if a == name and b not in order and b != END]
    boxes = {
        name: Box(_short(name), _short(box["use"])) if box else Box(name.lower(), style="end")
        for name in [*order, END]
        for box in [outline["boxes"].get(name)]
    }
    return lay_out(boxes, [(a, b, ", or ".join(texts)) for (a, b), texts in labels.items()])


def lineage(story: Story) -> Diagram | None:
    """An arrow leads to each candidate from the one that it was made from."""
    scores = {row["candidate_id"]: row for row in story.leaderboard}
    boxes, arrows = {}, []
    for name, candidate in story.candidates.items():
        row = scores.get(name, {})
        if not row and candidate["body"].get("policy", {}).get("cells"):
            continue  # A policy between two rounds of learning.
        detail = "{train:.0%} on {train_rows} rows".format(**row) if row.get("train_rows") else ""
        boxes[name] = Box(_short(candidate["origin"]), detail, row.get("role", ""))
        arrows += [(p, name, "") for p in candidate["parents"][:1] if p in boxes]
    return lay_out(boxes, arrows) if len(boxes) > 1 else None


def _short(text: str) -> str:
    return text if len(text) <= 23 else f"{text[:22]}…"
