"""The kinds of error that G2 plants, and how many at a time."""

from itertools import combinations

FLAWS = {
    "jump": "leave out a step that the conclusion needs",
    "confusion": "mix up two quantities or ideas",
    "fuzzy": "hedge with words such as 'maybe' where the facts are certain",
    "wrapper": "argue smoothly from a premise that is false",
}


def scheduled(round: int) -> tuple[str, ...]:
    """One kind in rounds 1 and 2, two in rounds 3 to 5, and then three; each mix in turn."""
    count, first = (1, 1) if round <= 2 else (2, 3) if round <= 5 else (3, 6)
    mixes = list(combinations(FLAWS, count))
    return mixes[(round - first) % len(mixes)]
