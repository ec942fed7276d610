"""Lay boxes and arrows out from left to right: a method's graph, and a run's lineage."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from burnish.report.story import Story

WIDTH, HEIGHT, ACROSS, DOWN = 150, 42, 190, 54


@dataclass(frozen=True)
class Box:
    title: str
    detail: str = ""
    style: str = ""


@dataclass(frozen=True)
class Diagram:
    boxes: list[tuple[int, int, Box]]
    arrows: list[dict[str, Any]]
    view: tuple[int, int, int, int]


def lay_out(boxes: dict[str, Box], arrows: list[tuple[str, str, str]]) -> Diagram:
    """Each box stands right of the earlier boxes that lead to it. Other arrows bow back."""
    columns: dict[str, int] = {}
    places, filled = {}, Counter[int]()
    for name in boxes:
        before = (columns[a] + 1 for a, b, _ in arrows if b == name and a in columns)
        column = columns[name] = max(before, default=0)
        places[name] = column * ACROSS, filled[column] * DOWN
        filled[column] += 1
    drawn = [_arrow(places[a], places[b], label) for a, b, label in arrows]
    top = min([0, *(arrow["y"] - 14 for arrow in drawn)]) - 4
    bottom = max([max(filled.values()) * DOWN, *(arrow["y"] + 12 for arrow in drawn)])
    view = -4, top, max(filled) * ACROSS + WIDTH + 8, bottom - top
    return Diagram([(*places[name], box) for name, box in boxes.items()], drawn, view)


def _arrow(start: tuple[int, int], end: tuple[int, int], label: str) -> dict[str, Any]:
    (x1, y1), (x2, y2) = start, end
    if x2 - x1 == ACROSS:
        x1, y1, y2, bow = x1 + WIDTH, y1 + HEIGHT // 2, y2 + HEIGHT // 2, 0
        path = f"M{x1} {y1}C{x1 + 18} {y1} {x2 - 22} {y2} {x2} {y2}"
    else:  # Forward over the boxes between, or back under them.
        bow = (22 + 12 * abs(x2 - x1) // ACROSS) * (-1 if x2 > x1 else 1)
        y1, y2 = (y + HEIGHT * (bow > 0) for y in (y1, y2))
        x1, x2 = x1 + WIDTH // 2 + 12, x2 + WIDTH // 2 - bow // 3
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
        order += [b for a, b in labels if a == name and b not in order and b != "END"]
    boxes = {
        name: Box(_short(name), _short(box["use"])) if box else Box(name.lower(), style="end")
        for name in [*order, "END"]
        for box in [outline["boxes"].get(name)]
    }
    return lay_out(boxes, [(a, b, ", or ".join(texts)) for (a, b), texts in labels.items()])


def lineage(story: Story) -> Diagram | None:
    """An arrow leads to each candidate from the one that it was made from."""
    scores = {row["candidate_id"]: row for row in story.leaderboard}
    boxes, arrows = {}, []
    for name, candidate in story.candidates.items():
        row = scores.get(name, {})
        detail = "{train:.0%} on {train_rows} rows".format(**row) if row.get("train_rows") else ""
        boxes[name] = Box(_short(candidate["origin"]), detail, row.get("role", ""))
        arrows += [(p, name, "") for p in candidate["parents"][:1] if p in story.candidates]
    return lay_out(boxes, arrows) if len(boxes) > 1 else None


def _short(text: str) -> str:
    return text if len(text) <= 23 else f"{text[:22]}…"
