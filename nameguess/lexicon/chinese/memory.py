"""Which terms go together in the tables of the corpus. It tells a hospital's `ks` (科室) from a school's (考试)."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

WORD, PAIR, NAME = range(3)
COMMON = 600
"""A term that is in more tables than this says nothing about a table's subject."""
SHARPNESS = 3


def terms(words: Sequence[str]) -> list[tuple[int, str]]:
    """A name's words, its pairs of words and the name itself, each with its kind."""
    return [*((WORD, w) for w in words), *((PAIR, a + b) for a, b in pairwise(words)), (NAME, "".join(words))]


def term_hashes(some: Iterable[tuple[int, str]]) -> NDArray[np.uint32]:
    return np.array([crc32(text.encode(), kind) for kind, text in some], np.uint32)


class Memory:
    """An inverted index from hashed terms to tables. Row 0 stands for all the terms that it lacks."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._hashes = np.cumsum(arrays["term_gaps"], dtype=np.uint32)
        self.weights = arrays["term_weights"].astype(np.float64)
        """How much of the corpus has each term."""
        self._sizes, self._tables = arrays["term_tables"].astype(np.intp), arrays["tables"]
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._lengths = np.sqrt(np.bincount(self._tables, minlength=1) + 30.0)
        self._rarity = np.log(len(self._lengths) / (self._sizes + 1.0) + 1)

    def rows(self, some: Iterable[tuple[int, str]]) -> NDArray[np.intp]:
        hashes = term_hashes(some)
        rows = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        return np.asarray(rows * (self._hashes[rows] == hashes))

    def lift(self, rows: NDArray[np.intp], beliefs: NDArray[np.float64]) -> NDArray[np.float64]:
        """How many times likelier each term is in tables that have the other terms, believed in so far, than in any."""
        sizes = self._sizes[rows]
        term = np.repeat(np.arange(len(rows)), sizes)
        table = self._tables[np.arange(len(term)) + (self._starts[rows] - np.cumsum(sizes) + sizes)[term]]
        vote = (beliefs * self._rarity[rows])[term] / self._lengths[table]
        likeness = np.bincount(table, vote, len(self._lengths))
        support = np.bincount(term, (likeness[table] - 2 * vote).clip(min=0) ** SHARPNESS, len(rows))
        return np.asarray(support / ((likeness**SHARPNESS).sum() + 1.0) * len(likeness) / (sizes + 1))
