from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as some

from burnish.nodes.optimacs import estimators
from burnish.nodes.optimacs.behaviour import Behaviour
from burnish.nodes.optimacs.records import Outcome, Step
from burnish.tasks.policy import FORMATS, Cell, Policy
from tests.nodes.optimacs.process import PROCESSES, World

BLANK = Policy({name: FORMATS[name] for name in ("plain", "json", "list")})


def outcome(reward, *steps):
    made = (Step("*", kind, name, chance) for kind, name, chance in steps)
    return Outcome(tuple(made), float(reward > 0), reward)


@pytest.mark.parametrize("estimator", ["regret", "paper"])
@pytest.mark.parametrize("seed", range(3))
def test_both_estimators_find_the_optimum_and_its_value(estimator, seed):
    world = World(PROCESSES["three agents"], seed)
    for _ in range(10):
        world.learn(estimator, 400)
    assert world.is_optimal
    first = world.policy.cells["a0"]["t0"]
    for name, cell in first.items():  # With the best formats after it, only its own harm is left.
        truth = 2 * 0.9 * (1 - world.harm[("a0", "t0"), name]) - 1
        assert cell.value == pytest.approx(truth, abs=0.25)


def test_the_default_converges_where_episodes_loop():
    world = World(PROCESSES["three agents, two types, a loop"], 0)
    for _ in range(6):
        world.learn("regret", 700)
    assert world.is_optimal


def test_algorithm_one_by_hand():
    first = outcome(1, ("ask", "list", 0.5), ("tell", "json", 0.25))
    second = outcome(-1, ("ask", "list", 0.5), ("tell", "list", 0.1))
    third = outcome(-1, ("ask", "list", 0.5))
    cells = estimators.importance_sampling(BLANK, [first, second, third]).cells["*"]
    assert cells["tell"] == {"json": Cell(1, 1, 1, 1), "list": Cell(-1, 1, 0, 1)}
    # The first reaches it with a ratio of 4, the second stops short of it, and the third has 1.
    assert cells["ask"]["list"] == Cell(pytest.approx((4 - 1) / 5), 3, 1, 5)


def test_the_score_table_counts_each_strategy_and_tests_its_margin():
    def tried(name, votes, score):
        return Outcome((Step("*", "sum", name, None, ("s",) * votes),), score, 2 * score - 1)

    policy = estimators.score_table(BLANK, [tried("json", 9, 1), tried("list", 2, 1)] * 2)
    policy = estimators.score_table(policy, [tried("plain", 14, 0)])
    wins = {name: (cell.wins, cell.visits) for name, cell in policy.cells["*"]["sum"].items()}
    assert wins == {"json": (18, 18), "list": (4, 4), "plain": (0, 14)}
    assert policy.choices == {"*": {"sum": "json"}}
    assert (estimators.separated(policy, 13), estimators.separated(policy, 14)) == (True, False)


def test_a_format_that_is_merely_tried_more_is_not_clearly_the_best():
    def policy(plain, other):
        tried = [outcome(1 if n % 4 < plain else -1, ("ask", "plain", 1)) for n in range(400)]
        tried += [outcome(1 if n % 4 < other else -1, ("ask", "json", 1)) for n in range(100)]
        return estimators.regret_corrected(BLANK, tried, None)

    assert (estimators.clear(policy(2, 2)), estimators.clear(policy(2, 3))) == (False, True)


def test_with_no_evidence_the_champions_choice_stays():
    ties = [outcome(sign, ("ask", name, 0.3)) for name in BLANK.formats for sign in (1, -1)]
    held = replace(BLANK, choices={"*": {"ask": "list"}})
    assert estimators.regret_corrected(BLANK, ties, None).choices == {"*": {"ask": "plain"}}
    assert estimators.regret_corrected(BLANK, ties, held).choices == held.choices


@given(
    some.lists(some.tuples(some.floats(-2, 2), some.integers(0, 50)), min_size=1, max_size=9),
    some.tuples(*[some.sampled_from([0, 0.25, 3])] * 3).filter(any),
    some.floats(0, 1),
    some.sampled_from([0, 1e-9, 1]),
)
def test_the_chances_sum_to_one(table, weights, epsilon, temperature):
    cells = {f"f{n}": Cell(value, visits) for n, (value, visits) in enumerate(table)}
    chances = Behaviour(weights, epsilon, temperature).chances(cells, "f0")
    assert sum(chances.values()) == pytest.approx(1)
    assert min(chances.values()) >= 0


def test_the_mixture_by_hand():
    cells = {"plain": Cell(0, 3), "json": Cell(0.5, 1), "list": Cell()}
    q = {"plain": 0.1 / 3, "json": 0.9 + 0.1 / 3, "list": 0.1 / 3}
    rare = {"plain": 0.25 / 2, "json": 0.75 / 2, "list": 1 / 2}
    expected = {name: 0.5 * q[name] + 0.25 * (name == "list") + 0.25 * rare[name] for name in cells}
    assert Behaviour().chances(cells, "list") == pytest.approx(expected)


def test_stored_probabilities_match_how_often_formats_are_drawn():
    """If they are right, the sum of 1/p over a format's draws is the number of all draws."""
    world, weighted = World(PROCESSES["three agents"], 1), Counter()
    for _ in range(20):
        world.learn("paper", 300)
    steps = [step for done in world.experience for step in done.steps]
    for step in steps:
        weighted[step.format] += 1 / step.probability / len(steps)
    assert list(weighted.values()) == pytest.approx([1] * 4, abs=0.06)
