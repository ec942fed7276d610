"""The single-agent setting (A.12): fourteen ways to pick a format, all tried on each row."""

from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from typing import Literal, get_args

from burnish.nodes.optimacs.discovery import record_of
from burnish.nodes.programs.post import EXCERPT, cells_of, envelope
from burnish.tasks.policy import Cell, Cells, Policy
from burnish.tasks.transcript import Message

Drawn = Literal[
    "score", "rare_for_type", "scaled_score", "mean_score", "rare", "frequent", "random"
]
Asked = Literal[
    "llm_type",
    "llm_query",
    "llm_type_scores",
    "llm_query_scores",
    "llm_type_all_scores",
    "llm_query_all_scores",
    "llm_both",
]
Strategy = Literal[Drawn, Asked]

ALL: tuple[Strategy, ...] = get_args(Strategy)
"""In the paper's order."""
PER_TYPE = tuple(name for name in ALL if "query" not in name and name != "llm_both")
"""Those that need no call for each row."""


def _tables(policy: Policy, mail: Message) -> tuple[Cells, list[Cells], Cells]:
    """The cells of this type, of each type, and of all types summed."""
    each = [cells_of(policy, mail.receiver, kind) for kind in policy.types]
    summed = {
        name: Cell(visits=sum(t[name].visits for t in each), wins=sum(t[name].wins for t in each))
        for name in policy.formats
    }
    return cells_of(policy, mail.receiver, mail.type), each, summed


def draw(strategy: str, policy: Policy, mail: Message, random: Random) -> str:
    """Equations 5 to 14. Counts of use start at 1, and scores that are all 0 weigh alike."""
    own, each, summed = _tables(policy, mail)
    tops = [max(cell.wins for cell in table.values()) or 1 for table in each]
    weigh: dict[str, Callable[[str], float]] = {
        "score": lambda f: own[f].wins,
        "rare_for_type": lambda f: 1 / (1 + own[f].visits),
        "scaled_score": lambda f: fmean(t[f].wins / top for t, top in zip(each, tops, strict=True)),
        "mean_score": lambda f: summed[f].wins / len(each),
        "rare": lambda f: 1 / (1 + summed[f].visits),
        "frequent": lambda f: 1 + summed[f].visits,
        "random": lambda _: 1,
    }
    weights: Sequence[float] = list(map(weigh[strategy], policy.formats))
    return random.choices(list(policy.formats), weights if any(weights) else None)[0]


def shown_to_llm(strategy: str, policy: Policy, mail: Message) -> str:
    """Equations 15 to 22."""
    own, _, summed = _tables(policy, mail)
    if strategy == "llm_both":
        return envelope(policy, mail)
    about = f"Message:\n{mail.text[:EXCERPT]}" if "query" in strategy else ""
    about = about or envelope(policy, mail, text=False)
    scores = summed if "all_scores" in strategy else own if "scores" in strategy else {}
    return about + (record_of(scores) if scores else "")
