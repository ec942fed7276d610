import pytest

from burnish.models.calls import Reply
from burnish.nodes.proposals import Proposal, is_about, read_proposal
from burnish.tasks.rows import Row

GOOD = 'Name the topic in one word, as {"topic": "..."}.'
ROW = "I ordered a pair of walking boots last week and they have not arrived"


def read(text, **flags):
    return read_proposal(Reply(text, **flags), "Classify the message.", [ROW, "where is my parcel"])


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```text\n{GOOD}\n```",
        f"Sure! Here is the improved prompt:\n\n```markdown\n{GOOD}\n```\nHope it helps.",
        f"<think>Be brief.</think><prompt>{GOOD}</prompt>",
        f"**New system prompt:** {GOOD}",
    ],
)
def test_only_the_body_is_used(text):
    proposal = read(text)
    assert (proposal.text, proposal.dropped) == (GOOD, None)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no instruction"),
        ("Sure, happy to help with that!", "no instruction"),
        ("I am sorry, but I cannot do that.", "no instruction"),
        ("This prompt is better because it is clear and names the job.", "no instruction"),
        ("Write a better system prompt for the job of sorting messages.", "no instruction"),
        (f"```\n{GOOD}", "malformed"),
        ("Be exact. " * 300, "too long"),
        ("Create a challenging math problem for students.", "new problem"),
        ("If it says 'Where is my parcel?', reply delivery.", "quotes a training row"),
        ("For a pair of walking boots last week and they are late: delivery.", "quotes"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_instruction_is_dropped_with_its_reason(text, reason):
    assert reason in read(text).dropped


def test_a_rewrite_that_is_cut_off_is_dropped():
    assert read(GOOD, truncated=True).dropped == "it was cut off"


def test_a_prompt_that_takes_up_one_questions_own_words_is_about_it():
    question = "How many square tiles cover the board?"
    rows = [Row.of(question), *(Row.of(f"How many apples has the shop {n}?") for n in range(40))]
    general, narrow = "Find how many the question asks for.", "Cover the board with square pieces."
    assert not is_about(Proposal(general), question, "Solve it.", rows)
    assert is_about(Proposal(narrow), question, "Solve it.", rows)
    assert not is_about(Proposal(narrow), question, "Solve it.", [])
