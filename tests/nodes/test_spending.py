from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from burnish.nodes.spending import level, likely_gain, share, smallest_gain
from burnish.nodes.statistics import chance_of_keeping_up, p_value

RISK = 0.05


@cache
def p_of(fixed, broken):
    return p_value([1] * fixed + [-1] * broken)


def passes(rows, fixed, broken, alpha, times, seed=0):
    """Whether each of many challengers, with these true rates, would be promoted."""
    drawn = np.random.default_rng(seed).multinomial(
        rows, [fixed, broken, 1 - fixed - broken], times
    )
    return np.array([f > b and p_of(f, b) < alpha for f, b, _ in drawn.tolist()])


def test_the_shares_never_rise_and_sum_to_less_than_one():
    shares = [share(test) for test in range(1, 200_000)]
    assert all(a >= b > 0 for a, b in pairwise(shares))
    assert 0.99 < sum(shares) < 1


def test_a_year_of_challengers_that_are_no_better_rarely_promotes_one():
    levels = [level(RISK, [night]) for night in range(365)]
    assert sum(levels) / 2 <= RISK
    nights = [passes(300, 0.07, 0.07, alpha, 2000, seed) for seed, alpha in enumerate(levels)]
    assert 0 < np.any(nights, axis=0).mean() <= RISK
    unspent = [passes(300, 0.07, 0.07, RISK, 100, seed) for seed in range(365)]
    assert np.any(unspent, axis=0).mean() > 0.95


@pytest.mark.parametrize(
    ("night", "rows", "fixed"), [(1, 300, 0.12), (30, 300, 0.12), (365, 300, 0.12), (1, 100, 0.17)]
)
def test_a_true_gain_stays_within_reach(night, rows, fixed):
    assert passes(rows, fixed, 0.02, level(RISK, [night - 1]), 10_000).mean() >= 0.8


def test_fresh_rows_renew_the_level_in_proportion():
    worn, fresh = level(RISK, [200]), level(RISK, [0])
    assert level(RISK, [200, 200, 200, 0]) == pytest.approx(0.75 * worn + 0.25 * fresh)


@pytest.mark.parametrize(("rows", "alpha"), [(61, 0.04), (300, 0.00012), (100, 0.03125)])
def test_the_gains_that_check_prints_are_those_that_the_test_needs(rows, alpha):
    fixed = round(smallest_gain(rows, alpha) * rows)
    assert p_of(fixed, 0) < alpha <= p_of(fixed - 1, 0)
    power = passes(rows, likely_gain(rows, alpha) + 0.02, 0.02, alpha, 10_000).mean()
    assert 0.79 < power < 0.86
    assert smallest_gain(5, alpha) is likely_gain(5, alpha) is None


@pytest.mark.parametrize(("rows", "fixed"), [(150, 0), (300, 0), (300, 0.02), (500, 0.1)])
def test_a_side_that_is_behind_by_the_margin_rarely_seems_to_keep_up(rows, fixed):
    rates = [fixed, fixed + 0.03, 0.97 - 2 * fixed]
    drawn = np.random.default_rng(0).choice([1, -1, 0], (2000, rows), p=rates)
    assert np.mean([chance_of_keeping_up(row, 0.03) < 0.1 for row in drawn]) <= 0.1
    assert chance_of_keeping_up([0] * rows, 0.03) < 0.1
