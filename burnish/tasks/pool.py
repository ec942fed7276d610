"""Find the demonstrations nearest to an input."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from burnish.digest import digest
from burnish.tasks.candidate import Demo
from burnish.tasks.rows import key_of

COMPARED = 2000
"""Of a longer input, only this many characters from each end are compared."""


class Pool:
    """Nearness is the cosine of TF-IDF over character n-grams, which needs no word boundaries."""

    def __init__(self, demos: Iterable[Demo]) -> None:
        self.demos = list(demos)
        self.nearest = lru_cache(maxsize=4096)(self._nearest)

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        return [(demo.input, demo.output) for demo in self.demos]

    @cached_property
    def id(self) -> str:
        return digest(self.pairs)

    @cached_property
    def _index(self) -> tuple[Any, Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectoriser = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, dtype=np.float32
        )
        return vectoriser, vectoriser.fit_transform(_ends(d.input) for d in self.demos).T.tocsr()

    def _nearest(self, text: str, count: int) -> tuple[Demo, ...]:
        """Never the input's own row. The nearest comes last, next to the input."""
        vectoriser, matrix = self._index
        similarity = (vectoriser.transform([_ends(text)]) @ matrix).toarray()[0]
        own, found = key_of(text), list[Demo]()
        for position in np.argsort(-similarity, kind="stable"):
            if len(found) == count:
                break
            if self.demos[position].key != own:
                found.append(self.demos[position])
        return tuple(reversed(found))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * COMPARED else f"{text[:COMPARED]} {text[-COMPARED:]}"
