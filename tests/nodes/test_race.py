from burnish.nodes.race import Runner, next_heats, standings
from burnish.tasks.candidate import Agent, Candidate
from burnish.tasks.rows import Row

COURSE = [Row.of(str(n)) for n in range(100)]


def runner(name, scores, tokens=10):
    by_row = {row.id: score for row, score in zip(COURSE, scores, strict=False)}
    return Runner(Candidate({"agent": Agent(name)}), by_row, tokens * len(scores))


def order(*runners):
    ranked = standings(runners, len(COURSE), confidence=0.8)
    return [(r.candidate.agent.instruction, r.out) for r in ranked]


def test_only_a_runner_that_is_clearly_behind_is_out():
    far, near = runner("far", [0] * 8 + [1] * 12), runner("near", [0] + [1] * 19)
    assert order(far, near, runner("best", [1] * 20)) == [
        ("best", False),
        ("near", False),
        ("far", True),
    ]


def test_among_equals_the_cheaper_wins():
    assert order(runner("dear", [1] * 100, 20), runner("cheap", [1] * 100))[0] == ("cheap", False)


def test_a_newcomer_meets_the_leaders_failures_first():
    leader = runner("leader", [1] * 97 + [0] * 3)
    (heat,) = next_heats([leader, runner("new", [])], COURSE, 10)
    assert len(heat.rows) == 10
    assert set(COURSE[97:]) <= set(heat.rows)
