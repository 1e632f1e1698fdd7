"""The paper's eleven factors: what searches say of a full form and a candidate."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.search.patterns import is_forward, marked, stated_in
from nameguess.abbreviation.search.results import Results, Search

FACTORS = 11
_NOTHING = Results(0, [], [])


class Cooccurrence(NamedTuple):
    counts: tuple[int, ...]
    """Factors 1 to 9."""
    together: list[str]
    """The marked snippets that have both, where factors 10 and 11 look for patterns."""


class Observer:
    """Computes the factors from a search engine's results."""

    def __init__(self, search: Search, memory: int | None = 256) -> None:
        """`memory` is how many pairs it caches; None is all."""
        self._search = lru_cache(64)(search)
        self.cooccurrence = lru_cache(memory)(self._cooccurrence)

    def knows(self, full: str) -> bool:
        """Every factor needs the full form on some page, so one that is on none costs no more searches."""
        return self._search((full,)).hits > 0

    def stated(self, full: str) -> Counter[str]:
        return stated_in(self._search((full, "简称")).snippets, full)

    def factors(self, full: str, shorts: Sequence[str], patterns: Sequence[str]) -> Array:
        """[candidate, factor]"""
        rows = []
        for counts, together in (self.cooccurrence(full, short) for short in shorts):
            matched = [is_forward(pattern) for text in together for pattern in patterns if pattern in text]
            rows.append([*counts, matched.count(True), matched.count(False)])
        return np.array(rows, float)

    def _cooccurrence(self, full: str, short: str) -> Cooccurrence:
        def having(texts: list[str], letter: str) -> int:
            return sum(letter in marked(text, full, short) for text in texts)

        of_full = self._search((full,))
        of_both = self._search((full, short)) if of_full.hits else _NOTHING
        if not of_both.hits:
            return Cooccurrence((0,) * 9, [])
        of_short = self._search((short,))
        title_x, title_y, text_x, text_y = (
            having(texts, letter) for texts in (of_short.titles, of_short.snippets) for letter in "XY"
        )
        snippets = (marked(snippet, full, short) for snippet in of_both.snippets)
        together = [text for text in snippets if "X" in text and "Y" in text]
        counts = (
            title_x if title_y or text_y else 0,
            title_y if title_x else 0,
            text_x if title_y or text_y else 0,
            text_y if text_x else 0,
            having(of_full.titles, "Y"),
            having(of_full.snippets, "Y"),
            len({*of_short.titles} & {*of_full.titles}),
            of_both.hits,
            len(together),
        )
        return Cooccurrence(counts, together)
