"""Compare two candidates on the same rows."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, pstdev

import numpy as np

STEPS = 1000
"""Differences between scores are counted in thousandths."""


def chance_of_lead(differences: Sequence[float]) -> float:
    """The exact chance of a lead at least this large, if each row could have gone either way.

    This is the sign-flip permutation test. On right-or-wrong scores it is McNemar's exact test.
    """
    steps = [step for difference in differences if (step := round(difference * STEPS))]
    unit = math.gcd(*steps)
    chances = np.ones(1)
    for size in sorted(abs(step) // unit for step in steps):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    return float(chances[sum(step // unit for step in steps if step > 0) :].sum())


def p_value(differences: Sequence[float]) -> float:
    """Two-sided."""
    toward = math.copysign(1, sum(differences))
    return min(1.0, 2 * chance_of_lead([toward * difference for difference in differences]))


def gain_interval(differences: Sequence[float], alpha: float) -> tuple[float, float]:
    """Bonett and Price's interval for paired proportions, which adds one gain and one loss."""
    size = max(map(abs, differences)) or 1.0
    padded = [*differences, size, -size]
    margin = NormalDist().inv_cdf(1 - alpha / 2) * pstdev(padded) / math.sqrt(len(padded))
    return max(-1.0, fmean(padded) - margin), min(1.0, fmean(padded) + margin)


def score_interval(scores: Sequence[float]) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval, which is cautious for scores between 0 and 1."""
    from scipy.special import betaincinv

    right, wrong = sum(scores), len(scores) - sum(scores)
    low = float(betaincinv(right, wrong + 1, 0.025)) if right else 0.0
    return low, float(betaincinv(right + 1, wrong, 0.975)) if wrong else 1.0
