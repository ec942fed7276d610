from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from burnish.nodes.statistics import chance_of_lead, gain_interval, p_value, score_interval


def test_ten_fixed_and_two_broken():
    gains = [1] * 10 + [-1] * 2 + [0] * 88
    assert p_value(gains) == pytest.approx(0.0386, abs=5e-5)
    low, high = gain_interval(gains, 0.05)
    assert 0 < low < 0.08 < high < 0.16


@given(st.integers(0, 200), st.integers(1, 200))
def test_right_or_wrong_scores_give_mcnemars_exact_test(fixed, broken):
    expected = binomtest(fixed, fixed + broken).pvalue
    assert p_value([1] * fixed + [-1] * broken + [0]) == pytest.approx(expected)


@given(st.lists(st.integers(-10, 10), max_size=8))
def test_partial_scores_agree_with_trying_every_flip(tenths):
    flips = list(product(*((gain, -gain) for gain in tenths)))
    expected = sum(sum(flip) >= sum(tenths) for flip in flips) / len(flips)
    assert chance_of_lead([gain / 10 for gain in tenths]) == pytest.approx(expected)


@given(st.integers(0, 50), st.integers(1, 50))
def test_the_interval_of_a_score_is_clopper_and_pearsons(right, wrong):
    expected = binomtest(right, right + wrong).proportion_ci()
    assert score_interval([1] * right + [0] * wrong) == pytest.approx(tuple(expected), abs=1e-9)
