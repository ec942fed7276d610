import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

import burnish
from burnish.tasks.answers import read_choice, read_number, visible
from burnish.tasks.metrics import BUILT_IN
from burnish.tasks.rows import Row
from tests.scripted import asked, is_judging, label_of

LABELS = ["card_arrival", "exchange_rate", "pin_blocked", "card", "007", "7", "1.10", "1.1"]
NO_ANSWER = None


def mark(metric, gold, reply):
    rows = [Row.of(label, [label]) for label in LABELS]
    golds = [gold] if isinstance(gold, str) else gold
    return asyncio.run(BUILT_IN[metric](rows).mark(visible(reply), Row.of("?", golds)))


@pytest.mark.parametrize(
    ("metric", "gold", "reply", "expected"),
    [
        ("number", "15", "<think>perhaps 12</think>15", 1),
        ("number", "15", "perhaps 12</think>15", 1),
        ("number", "15", "<think>so 15", NO_ANSWER),
        ("number", "36", "She has 36, all told, today.", 1),
        ("number", "45000", "Profit: $45,000.", 1),
        ("number", "8", "48", 0),
        ("number", "-8", "8", 0),
        ("number", "-8", "It is \u22128.", 1),
        ("number", "8", "10-8", 1),
        ("number", "0.5", "Answer: 1/2", 1),
        ("number", "18", "The answer is 18, since 9 * 2 takes 3 days.", 1),
        ("number", "Half of 36 is 18\n#### 18", "\\boxed{18.0}", 1),
        ("number", "4", "It is 3 or 4", NO_ANSWER),
        ("number", "3", "It is 3, not 4", 1),
        ("number", "1", "1/0", NO_ANSWER),
        ("number", "10000001", "10000000", 0),
        ("math", "\\frac{2}{5}", "\\boxed{\\frac{2}{7}}", 0),
        ("math", "\\frac{1}{2}", "\\boxed{0.5}", 1),
        ("math", "x^2 - 1", "So \\boxed{(x-1)(x+1)}.", 1),
        ("math", "2\\sqrt{2}", "Answer: $\\sqrt{8}$", 1),
        ("choice", "C", "ANSWER: **C**", 1),
        ("choice", "C", "answer: (c)", 1),
        ("choice", "(C)", "ANSWER: $C$", 1),
        ("choice", "C", "C. Paris", 1),
        ("choice", "C", "ANSWER: Cannot tell", NO_ANSWER),
        ("choice", "A", "A good question, but I cannot say.", NO_ANSWER),
        ("choice", "A", "Answer: A or B", NO_ANSWER),
        ("choice", "B", "I would pick (B).", 1),
        ("label", "card_arrival", "Card arrival.", 1),
        ("label", "card_arrival", "This is about `card_arrival`, not pin_blocked.", 1),
        ("label", "card_arrival", ", ".join(LABELS), NO_ANSWER),
        ("label", "card_arrival", "card_arrival_late", NO_ANSWER),
        ("label", "card", "card_arrival", 0),
        ("label", "007", "7", 0),
        ("label", "1.10", "1.1", 0),
        ("exact", "Paris", '  "paris". ', 1),
        ("exact", "Paris", "Paris, Texas", 0),
        ("exact", ["NYC", "New York"], "Answer: new york", 1),
        ("f1", "the red fox", "A red dog", 0.5),
        ("f1", "北京大学", "北京", 2 / 3),
    ],
)
def test_a_reply_is_read_as_a_person_would(metric, gold, reply, expected):
    found = mark(metric, gold, reply)
    assert found.score == pytest.approx(expected or 0)
    assert (found.extracted is None) == (expected is NO_ANSWER)


@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "So it is {:,}."]))
def test_any_whole_number_is_read_back(number, form):
    assert read_number(form.format(number)) == number


@given(st.text(st.sampled_from("0123456789.,/-e$\\{}()ABCa :\n*#"), max_size=40))
def test_odd_text_gives_a_letter_or_nothing(text):
    read_number(text)
    assert read_choice(text) in (None, *"ABCE")


def test_a_custom_metric_scores_with_feedback_and_fails_only_its_row(project, endpoint):
    project.write(
        "mine.py",
        """
        def score(reply, answer, row):
            if row.input.endswith(" 7"):
                raise KeyError("odd row")
            return 0.25, f"wanted {answer}"
        """,
    )
    result = project.evaluate("all", metric="mine:score")
    assert (result.rows, result.errors) == (120, 1)
    feedback = project.column("SELECT DISTINCT feedback FROM evaluations")
    assert {"wanted billing", "mine:score raised KeyError: 'odd row'"} <= set(feedback)
    assert project.column("SELECT DISTINCT score FROM evaluations ORDER BY 1") == [0.25, None]


def test_a_score_out_of_range_stops_the_run(project):
    project.write("mine.py", "def score(reply, answer): return 85")
    with pytest.raises(burnish.Stopped, match="returned 85; a score runs from 0 to 1"):
        project.evaluate(metric="mine:score")


def test_the_judge_compares_with_the_reference(project, endpoint):
    def script(body):
        if is_judging(body):
            return f'Verdict: {{"correct": {str("<reference>billing" in asked(body)).lower()}}}'
        return label_of(asked(body))

    endpoint.script = script
    result = project.evaluate("all", metric="judge")
    assert (result.score, result.calls) == (0.25, 240)


def test_a_judge_that_gives_no_marks_is_an_error_and_not_a_zero(project, endpoint):
    endpoint.script = lambda body: "Hmm." if "parcel" in str(body) else '{"correct": true}'
    assert project.evaluate("all", metric="judge").errors == 30
