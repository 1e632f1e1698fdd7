"""What the glossary and the other names of a table, and of the schema, say about each Chinese candidate."""

from collections.abc import Sequence

import numpy as np

from nameguess.expansion.candidates import Candidates, Features, Floats, Indices, combined, numbering, one_of_each
from nameguess.expansion.chinese.teaching import ChineseTeaching
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.terms import CHARACTER, NAME, PAIR, WORD, Tally, Terms, Words, terms
from nameguess.lexicon.chinese.trigrams import Scores

KINDS = {"character": CHARACTER, "word": WORD, "pair": PAIR, "name": NAME}
BOOST = 0.9
UNSEEN = 3e-6
"""The share of names that is granted to a term that the corpus lacks."""
FAINT = 0.003
"""A term that is believed in less than this says nothing about the subject."""


class Context:
    """The candidates' terms, laid out once, so that they can be weighed again as beliefs change.

    A cell is one term in one column, however many of the column's candidates have it.
    """

    def __init__(
        self, c: Candidates, names: Sequence[Words], lexicon: ChineseLexicon, teaching: ChineseTeaching
    ) -> None:
        self._c, self._lexicon, self._teaching = c, lexicon, teaching
        self._path, used = terms(names)
        self._slot = self._path * len(KINDS) + (used & 3)
        self._cells, self._cell = np.unique(c.column_of_path[self._path] << 32 | used, return_inverse=True)
        self._column = self._cells >> 32
        self._terms, self._term = np.unique(self._cells.astype(np.uint32), return_inverse=True)
        self._table = c.table_of_column[self._column]
        spellings = numbering()
        spelling = np.array([spellings[column.pieces] for column in c.columns])
        self._repeats, self._distinct = np.bincount(spelling)[spelling[self._column]], len(spellings)
        self._is_title = (np.diff(c.table_of_column, prepend=-1) != 0)[self._column]
        self._in_table = combined(self._table, self._term)
        self._in_spelling = combined(spelling[self._column], self._term)

    def evidence(self, belief: Floats) -> Features:
        mass = np.bincount(self._cell, belief[self._path]).clip(max=1)
        once = mass / self._repeats  # `bz` in fifty tables is one name
        elsewhere = np.log1p((_sums(self._term, once) - _sums(self._in_spelling, once)).clip(min=0) * 3)
        taught = self._teaching.terms[self._terms]
        usual = self._usual(self._terms)
        surprise = np.log1p(taught / (self._teaching.size + 100) / usual)
        by_cell = {
            "in corpus": (np.log(usual / UNSEEN)[self._term], "pair"),
            "unseen": ((usual == UNSEEN)[self._term] * 1.0, "pair"),
            "often in glossary": (np.log1p(taught)[self._term], "pair"),
            "elsewhere": (elsewhere, "character word"),
            "in title": (_sums(self._in_table, mass * self._is_title) * ~self._is_title, "character"),
            "next door": (self._next_door(mass, 1) + self._next_door(mass, -1), "character"),
            "in glossary": (surprise[self._term], "character pair"),
            "suits table": (np.log1p(self._table_lifts(mass)), "word pair"),
            "suits schema": (np.log1p(self._lifts(self._subject(once), self._terms))[self._term], "word name"),
        }
        features: Features = {}
        for place, (values, kinds) in by_cell.items():
            sums = np.bincount(self._slot, values[self._cell], len(belief) * len(KINDS)).reshape(-1, len(KINDS))
            features |= {f"{kind} {place}": sums[:, KINDS[kind]].astype(float) for kind in kinds.split()}
        return features

    def boosts(self, belief: Floats) -> Scores:
        """For each token of the lexicon, the log of how much likelier it is in this schema than in any."""
        tokens = self._lexicon.token_terms
        subject = self._subject(np.bincount(self._cell, belief[self._path]).clip(max=1) / self._repeats)
        used = subject[tokens] / (self._distinct + self._teaching.size + 100) / self._usual(tokens)
        return np.asarray(BOOST * np.log1p(0.5 * used + self._lifts(subject, tokens)), np.float32)

    def _subject(self, once: Floats) -> Tally:
        taught = self._teaching.terms
        return Tally(np.append(self._terms, taught.terms), np.append(np.bincount(self._term, once), taught.amounts))

    def _usual(self, some: Terms) -> Floats:
        """Roughly, the share of all names that have each term."""
        memory = self._lexicon.memory
        return memory.weights[memory.rows(some)] / 1e5 + UNSEEN

    def _next_door(self, mass: Floats, side: int) -> Floats:
        wanted = self._cells + (side << 32)
        found = np.searchsorted(self._cells, wanted).clip(max=len(wanted) - 1)
        return np.asarray(mass[found] * ((self._cells[found] == wanted) & (self._table[found] == self._table)))

    def _table_lifts(self, mass: Floats) -> Floats:
        """Groups are in the order of their tables, so each table is a slice."""
        memory, some = self._lexicon.memory, one_of_each(self._in_table)
        rows, cuts = memory.rows(self._terms)[self._term[some]], np.flatnonzero(np.diff(self._table[some])) + 1
        tables = zip(np.split(rows, cuts), np.split(np.bincount(self._in_table, mass).astype(float), cuts), strict=True)
        return np.concatenate([memory.lift(*table) for table in tables])[self._in_table]

    def _lifts(self, subject: Tally, some: Terms) -> Floats:
        every, places = np.unique(np.append(some, subject.terms[subject.amounts > FAINT]), return_inverse=True)
        return self._lexicon.memory.lift(self._lexicon.memory.rows(every), subject[every])[places[: len(some)]]


def _sums(groups: Indices, values: Floats) -> Floats:
    """For each value, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups], np.float64)
