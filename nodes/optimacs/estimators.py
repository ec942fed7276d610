"""From finished episodes to the value of each format, and from those to the choices.

The outcome is paid once and is not discounted, so it is the return of every step.
"""

import math
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from burnish.nodes.optimacs.behaviour import greedy
from burnish.nodes.optimacs.records import Outcome
from burnish.nodes.programs.post import cells_of
from burnish.tasks.policy import ANYONE, PLAIN, Cell, Cells, Policy

Array = NDArray[np.float64]

SWEEPS = 30
PRIOR_VISITS = 4.0
"""How many visits the wider average counts for, when a cell's own mean is drawn toward it."""
FEWEST_VISITS = 4
"""One lucky try must not be chosen, since a poor choice fails the check of the whole policy."""
SURE, SURER = 0.5, 1.0
"""The standard errors by which a format must lead: for a receiver, and for one of its types."""
CLEAR = 2.0
"""Those by which it must lead every other, for learning to stop early."""


def tally(policy: Policy, outcomes: Iterable[Outcome], *, votes: bool = False) -> Policy:
    """Count visits and wins. With `votes`, once for each strategy that chose the format."""
    cells = deepcopy(policy.cells)
    for outcome in outcomes:
        for step in outcome.steps:
            row = cells.setdefault(step.receiver, {}).setdefault(step.type, {})
            cell, count = row.get(step.format, Cell()), len(step.strategies) if votes else 1
            wins = cell.wins + count * outcome.score
            row[step.format] = replace(cell, visits=cell.visits + count, wins=wins)
    return replace(policy, cells=cells)


def importance_sampling(policy: Policy, outcomes: Sequence[Outcome]) -> Policy:
    """Algorithm 1. It reads each episode backwards, as far as its last exploring step."""
    policy = tally(policy, outcomes)
    for outcome in outcomes:
        ratio = 1.0
        for step in reversed(outcome.steps):
            row = policy.cells[step.receiver][step.type]
            weight = (cell := row[step.format]).weight + ratio
            value = cell.value + ratio / weight * (outcome.reward - cell.value)
            row[step.format] = replace(cell, value=value, weight=weight)
            if step.format != greedy(cells_of(policy, step.receiver, step.type)):
                break
            ratio /= step.probability or 1.0
    return _choosing_best(policy)


def score_table(policy: Policy, outcomes: Sequence[Outcome]) -> Policy:
    """Equations 25 to 29. A format's value is its share of its type's wins."""
    policy = tally(policy, outcomes, votes=True)
    for row in (row for by_type in policy.cells.values() for row in by_type.values()):
        total = sum(cell.wins for cell in row.values()) or 1
        row |= {n: replace(c, value=c.wins / total, weight=c.visits) for n, c in row.items()}
    return _choosing_best(policy)


def _choosing_best(policy: Policy) -> Policy:
    """Greedy among the formats that have had an update, since the others' 0 means nothing."""

    def best(cells: Cells) -> str:
        return greedy({name: cell for name, cell in cells.items() if cell.weight} or cells)

    choices = {
        receiver: {kind: best(cells_of(policy, receiver, kind)) for kind in by_type}
        for receiver, by_type in policy.cells.items()
    }
    return replace(policy, choices=choices)


def regret_corrected(policy: Policy, outcomes: Sequence[Outcome], before: Policy | None) -> Policy:
    """Every step of every episode counts, with what later exploring is thought to have cost
    added back to its return.

    Those costs telescope, so the fixed point is the optimal Q. Unlike a one-step backup, this
    also credits a message whose damage does not show in the type of the next.
    """
    policy = tally(replace(policy, cells={}), outcomes)
    if not (places := [(r, kind) for r, by_type in policy.cells.items() for kind in by_type]):
        return policy
    receivers, formats = list(policy.cells), list(policy.formats)
    state_of, format_of = ({key: n for n, key in enumerate(keys)} for keys in (places, formats))
    steps = [(n, step) for n, outcome in enumerate(outcomes) for step in outcome.steps]
    episode = np.array([n for n, _ in steps])
    state = np.array([state_of[step.receiver, step.type] for _, step in steps])
    action = np.array([format_of[step.format] for _, step in steps])
    reward = np.array([outcome.reward for outcome in outcomes])[episode]
    last = np.searchsorted(episode, episode, side="right") - 1
    together = np.array([[r == other for other, _ in places] for r, _ in places], float)

    def summed(values: Array) -> Array:
        total = np.zeros((len(places), len(formats)))
        np.add.at(total, (state, action), values)
        return total

    visits, regret = summed(np.ones(len(steps))), np.zeros(len(steps))
    for _ in range(SWEEPS):
        spent = np.cumsum(regret)
        returns = reward + spent[last] - spent
        usual = summed(returns).sum(1) / visits.sum(1)
        gains = summed(returns - usual[state])
        shared = together @ gains / (together @ visits + PRIOR_VISITS)
        values = usual[:, None] + (gains + PRIOR_VISITS * shared) / (visits + PRIOR_VISITS)
        # Half a step at a time, since an episode that loops makes a value depend on itself.
        regret = (regret + np.minimum(values.max(1)[state] - values[state, action], 2)) / 2
    noise = float(np.sqrt(np.mean((returns - values[state, action]) ** 2)))
    choices: dict[str, dict[str, str]] = {receiver: {} for receiver in receivers}
    for n, (receiver, kind) in enumerate(places):
        own = before.choices_for(receiver) if before else {}
        held = own.get(kind) or own.get(ANYONE, PLAIN)
        best = _leader(shared[n], (together @ visits)[n], format_of.get(held, 0), SURE * noise)
        choices[receiver][kind] = formats[_leader(values[n], visits[n], best, SURER * noise)]
        row = policy.cells[receiver][kind]
        for name, value in zip(formats, values[n].round(4).tolist(), strict=True):
            row[name] = replace(row.get(name, Cell()), value=value)
    for by_type in choices.values():  # A type that it has not met gets its most usual format.
        by_type |= dict.fromkeys(policy.types.keys() - by_type.keys(), _most_usual(by_type))
    return replace(policy, choices={r: dict(sorted(c.items())) for r, c in choices.items()})


def _most_usual(choices: dict[str, str]) -> str:
    return max(choices.values(), key=list(choices.values()).count)


def _leader(values: Array, visits: Array, holder: int, noise: float) -> int:
    """The format that is furthest ahead of the holder once its doubt is taken off, if any is."""
    doubt = noise * np.sqrt(1 / (visits + PRIOR_VISITS) + 1 / (visits[holder] + PRIOR_VISITS))
    leads = np.where(visits >= FEWEST_VISITS, values - values[holder] - doubt, -math.inf)
    return int(leads.argmax()) if leads.max() > 1e-9 else holder


def separated(policy: Policy, margin: float) -> bool:
    """A.12's test of convergence: for every type, the best format's wins lead all others'."""
    wins = ([*sorted((cell.wins for cell in cells), reverse=True), 0] for cells in _rows(policy))
    return all(best - second > margin for best, second, *_ in wins)


def clear(policy: Policy) -> bool:
    """The same for values. Wins would favour whichever format is tried most."""

    def leads(best: Cell, other: Cell) -> bool:
        error = math.sqrt(1 / best.visits + 1 / other.visits)  # At most, for rewards of 1 and -1.
        return best.value - other.value > CLEAR * error

    ranked = (sorted(cells, key=lambda cell: -cell.value) for cells in _rows(policy))
    return all(others and all(leads(best, o) for o in others) for best, *others in ranked)


def _rows(policy: Policy) -> list[list[Cell]]:
    return [
        [c for c in row.values() if c.visits] for by in policy.cells.values() for row in by.values()
    ]
