"""Which terms go together in the tables of the corpus. It tells a hospital's `ks` (科室) from a school's (考试)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.terms import Terms, places_in
from nameguess.lexicon.chinese.trigrams import Ids, spans

Floats = NDArray[np.float64]


class Memory:
    """An inverted index from terms to the tables that have them. Row 0 stands for all the terms that it lacks."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._terms = np.cumsum(arrays["term_gaps"], dtype=np.uint32)
        self.weights = arrays["weights"].astype(np.float64)
        """How much of the corpus has each term."""
        self._sizes, self._tables = arrays["sizes"].astype(np.intp), np.cumsum(arrays["document_gaps"], dtype=np.uint16)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._lengths = np.sqrt(np.bincount(self._tables, minlength=1) + 30.0)
        self._rarity = np.log(len(self._lengths) / (self._sizes + 1.0) + 1)

    def rows(self, some: Terms) -> Ids:
        return places_in(self._terms, some)

    def lift(self, rows: Ids, beliefs: Floats) -> Floats:
        """How many times likelier each term is in tables with the other terms, believed in so far, than in any."""
        sizes = self._sizes[rows]
        term, table = np.arange(len(rows)).repeat(sizes), self._tables[spans(self._starts[rows], sizes)].astype(np.intp)
        vote = (np.minimum(beliefs, beliefs**0.3) * self._rarity[rows]).repeat(sizes) / self._lengths[table]
        likeness = np.asarray(np.bincount(table, vote, len(self._lengths)), np.float64)
        support = np.bincount(term, _sharpened((likeness[table] - 2 * vote).clip(min=0)), len(rows))
        return np.asarray(support / (_sharpened(likeness).sum() + 1.0) * len(likeness) / (sizes + 1))


def _sharpened(likeness: Floats) -> Floats:
    return likeness * likeness * likeness
