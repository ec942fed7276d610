import pytest

from burnish.envs.interface import Outcome
from burnish.nodes.ppo.advantages import gae, tracks
from burnish.nodes.ppo.records import Play, Turn
from burnish.tasks.rows import Row

VALUES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]


def advantages(turns, last, credit, trace=1.0):
    play = Play(Row.of("layout"), [Turn(*turn) for turn in turns], last, Outcome(0, 0, 0))
    return [gae(track, VALUES, 0.5, trace) for track in tracks(play, credit)]


def test_gae_runs_from_the_one_step_error_to_the_whole_return():
    turns = [(0, 0, 0, 0, 0.0), (1, 0, 1, 0, 1.0)]
    assert advantages(turns, {}, "summed", 1) == [pytest.approx([0.5 - 0.1, 1 - 0.2])]
    assert advantages(turns, {}, "summed", 0) == [pytest.approx([0.5 * 0.2 - 0.1, 1 - 0.2])]


def test_a_time_out_is_no_end():
    assert advantages([(0, 0, 0, 0, 0.0)], {0: 5}, "summed") == [pytest.approx([0.5 * 0.6 - 0.1])]


def test_summed_values_share_a_reward_that_independent_ones_keep_apart():
    turns = [(0, 0, 0, 0, 0.0), (0, 1, 1, 0, 0.0), (1, 0, 2, 0, 0.0), (1, 1, 3, 0, 1.0)]
    assert advantages(turns, {}, "summed") == [pytest.approx([0.5 - 0.3, 1 - 0.7])]
    idle, finisher = advantages(turns, {}, "independent")
    assert (idle, finisher) == (pytest.approx([-0.1, -0.3]), pytest.approx([0.3, 0.6]))
