"""A learnt policy as a table of types by formats."""

from statistics import median
from typing import Any

from burnish.tasks.policy import ANYONE, Cell, Cells, Policy

BETTER, WORSE = "47 109 181", "194 104 26"
FULL_COLOUR = 0.5
"""The distance in value from a row's median at which a cell's colour is strongest."""


def heat_map(policy: Policy) -> dict[str, Any]:
    rows = [
        {
            "receiver": "any agent" if receiver == ANYONE else receiver,
            "type": kind,
            "description": policy.types.get(kind, ""),
            "cells": _cells(policy, cells, policy.choices_for(receiver).get(kind)),
        }
        for receiver, by_type in policy.cells.items()
        for kind, cells in by_type.items()
    ]
    return {"formats": list(policy.formats), "rows": rows}


def _cells(policy: Policy, cells: Cells, chosen: str | None) -> list[dict[str, Any]]:
    middle, shown = median(cell.value for cell in cells.values() if cell.visits), []
    for name in policy.formats:
        cell = cells.get(name, Cell())
        gap = cell.value - middle if cell.visits else 0
        colour = f"rgb({BETTER if gap > 0 else WORSE} / {0.6 * min(abs(gap) / FULL_COLOUR, 1):.2f})"
        text = f"{cell.value:+.2f}" if cell.visits else ""
        shown.append(
            {"text": text, "visits": cell.visits, "colour": colour, "chosen": name == chosen}
        )
    return shown
