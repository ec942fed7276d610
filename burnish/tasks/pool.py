"""Find the demonstrations nearest to an input."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from burnish.digest import digest
from burnish.tasks.candidate import Demo
from burnish.tasks.rows import Row

COMPARED = 2000
"""Of a longer input, only this many characters from each end are compared."""


class Pool:
    """Nearness is the cosine of TF-IDF over character n-grams, which needs no word boundaries."""

    def __init__(self, demos: Iterable[Demo]) -> None:
        self.demos = list(demos)
        self.nearest = lru_cache(maxsize=4096)(self._nearest)

    @cached_property
    def records(self) -> list[tuple[str, str, str]]:
        return [(demo.input, demo.output, demo.key) for demo in self.demos]

    @cached_property
    def id(self) -> str:
        return digest(self.records)

    @cached_property
    def _index(self) -> tuple[Any, Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectoriser = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, dtype=np.float32
        )
        return vectoriser, vectoriser.fit_transform(_ends(d.input) for d in self.demos).T.tocsr()

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, demo in enumerate(self.demos):
            positions[demo.key].append(position)
            positions[demo.input].append(position)
        return positions

    def _nearest(self, row: Row, count: int) -> tuple[Demo, ...]:
        """Never the input's own row. The nearest comes last, next to the input."""
        vectoriser, matrix = self._index
        similarity = (vectoriser.transform([_ends(row.input)]) @ matrix).toarray()[0]
        similarity[self._positions.get(row.key, []) + self._positions.get(row.input, [])] = -1
        least = np.partition(similarity, -min(count, len(similarity)))[-count:][0]
        close = np.flatnonzero(similarity >= max(least, 0))
        best = close[np.argsort(-similarity[close], kind="stable")[:count]]
        return tuple(self.demos[position] for position in reversed(best))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * COMPARED else f"{text[:COMPARED]} {text[-COMPARED:]}"
