from random import Random
from statistics import fmean, pstdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.nodes.gwo import motion
from burnish.tasks.candidate import Decoding

LEADERS = [Decoding(temperature=t, max_tokens=n) for t, n in ((0.3, 1), (0.5, 2), (0.7, 3))]
RULES = ["weighted_mean", "one_leader", "classic"]


def temperatures(rule, sigma, progress=0.0):
    random, settings = Random(0), {"rule": rule, "sigma": sigma, "progress": progress}
    moves = (motion.move(random, Decoding(), LEADERS, **settings, refused=()) for _ in range(4000))
    return [move.temperature for move in moves]


def test_weighted_mean_is_the_weighted_sum_of_three_normal_draws():
    drawn = temperatures("weighted_mean", 0.1)
    assert fmean(drawn) == pytest.approx(0.5 * 0.3 + 0.3 * 0.5 + 0.2 * 0.7, abs=0.005)
    assert pstdev(drawn) == pytest.approx(0.1 * (0.5**2 + 0.3**2 + 0.2**2) ** 0.5, abs=0.005)


def test_one_leader_is_drawn_by_weight():
    drawn = temperatures("one_leader", 0)
    shares = [drawn.count(leader.temperature) / len(drawn) for leader in LEADERS]
    assert shares == pytest.approx(motion.WEIGHTS, abs=0.03)


def test_classic_closes_in_on_the_leaders_centre():
    early, late, last = (pstdev(temperatures("classic", 0, done)) for done in (0, 0.5, 1))
    assert early > late > last == 0
    assert temperatures("classic", 0, 1)[0] == 0.5


@given(st.integers(), st.sampled_from(RULES), st.floats(0, 5), st.floats(0, 1))
def test_settings_stay_in_range_and_refused_ones_stay_out(seed, rule, sigma, progress):
    random = Random(seed)
    wolf, *leaders = (motion.draw(random, [64, 128], ["top_p"]) for _ in range(4))
    moved = motion.move(
        random, wolf, leaders, rule=rule, sigma=sigma, progress=progress, refused=["top_p"]
    )
    for settings in (wolf.given(), moved.given()):
        assert settings.pop("max_tokens") in (64, 128)
        assert settings.keys() == motion.RANGES.keys() - {"top_p"}
        assert all(0 <= value <= 1 for value in settings.values())
