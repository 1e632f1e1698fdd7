"""What the other names of a table, and of the schema, say about each Chinese candidate."""

from collections.abc import Sequence

import numpy as np

from nameguess.expansion.candidates import Candidates, Floats, Indices, _owners, combined, numbering
from nameguess.expansion.evidence import Features
from nameguess.lexicon.chinese.memory import NAME, PAIR, WORD, Memory, terms

KINDS = {"word": WORD, "pair": PAIR, "name": NAME}


class Context:
    """The candidates' terms, laid out once, so that they can be weighed again as beliefs change.

    A cell is one term in one column, however many of the column's candidates have it.
    """

    def __init__(self, c: Candidates, names: Sequence[tuple[str, ...]], memory: Memory) -> None:
        self._c, self._memory = c, memory
        numbers, spellings = numbering(), numbering()
        of_name = {name: [numbers[term] for term in terms(name)] for name in dict.fromkeys(names)}
        used = np.array([number for name in names for number in of_name[name]], np.intp)
        self._path = _owners([len(of_name[name]) for name in names])
        cells, self._cell = np.unique(c.column_of_path[self._path] * len(numbers) + used, return_inverse=True)
        self._column, self._term = np.divmod(cells, len(numbers))
        self._rows = memory.rows(numbers)[self._term]
        self._kind = np.array([kind for kind, _ in numbers])[self._term]
        self._chance = (memory.weights[self._rows] + 0.3) / 1e5
        self._cells = cells
        self._step = len(numbers)
        self._table = c.table_of_column[self._column]
        self._spelling = np.array([spellings[column.pieces] for column in c.columns])
        self._is_title = np.diff(c.table_of_column, prepend=-1) != 0
        self._in_table = combined(self._table, self._term)
        self._in_spelling = combined(self._spelling[self._column], self._term)

    def evidence(self, belief: Floats, own: Features) -> Features:
        mass = np.bincount(self._cell, belief[self._path]).clip(max=1)
        once = mass / np.bincount(self._spelling)[self._spelling[self._column]]  # `bz` in fifty tables is one name
        table_sizes, distinct = np.bincount(self._c.table_of_column)[self._table], self._spelling.max() + 1
        in_table = (_sums(self._in_table, mass) - mass) / (table_sizes + 10)
        in_schema = (_sums(self._term, once) - _sums(self._in_spelling, once)) / (distinct + 100)
        by_cell = {
            "in table": np.log1p(0.1 * in_table.clip(min=0) / self._chance),
            "in schema": np.log1p(0.3 * in_schema.clip(min=0) / self._chance),
            "elsewhere": np.log1p(3 * (_sums(self._term, once) - _sums(self._in_spelling, once)).clip(min=0)),
            "in title": _sums(self._in_table, mass * self._is_title[self._column]) * ~self._is_title[self._column],
            "next door": self._next_door(mass, 1) + self._next_door(mass, -1),
            "suits table": np.log1p(self._lifts(self._table, mass)),
            "suits schema": np.log1p(self._lifts(0 * self._table, once)),
        }
        kinds = self._kind[self._cell]
        features = {
            f"{name} {place}": np.bincount(self._path, values[self._cell] * (kinds == kind), len(belief)).astype(float)
            for place, values in by_cell.items()
            for name, kind in KINDS.items()
        }
        return features | self._habits(belief, own)

    def _next_door(self, mass: Floats, side: int) -> Floats:
        wanted = self._cells + side * self._step
        found = np.searchsorted(self._cells, wanted).clip(max=len(wanted) - 1)
        return np.asarray(mass[found] * ((self._cells[found] == wanted) & (self._table[found] == self._table)))

    def _lifts(self, scope: Indices, mass: Floats) -> Floats:
        """Cells are in the order of their tables, so each scope is a slice."""
        lifts = []
        for cells in np.split(np.arange(len(scope)), np.flatnonzero(np.diff(scope)) + 1):
            rows, row_of_cell = np.unique(self._rows[cells], return_inverse=True)
            beliefs = np.bincount(row_of_cell, mass[cells])
            lifts.append(self._memory.lift(rows, np.minimum(beliefs, beliefs**0.3))[row_of_cell])
        return np.concatenate(lifts)

    def _habits(self, belief: Floats, own: Features) -> Features:
        """Whether the table's other names are initials or whole syllables."""
        c = self._c
        in_full = c.per_column(belief * (own["whole syllables"] > own["initials"]))
        others = _sums(c.table_of_column, in_full) - in_full
        share = ((others + 0.5) / (np.bincount(c.table_of_column)[c.table_of_column] + 1))[c.column_of_path]
        return {"syllables among syllables": share * (own["whole syllables"] > 0), "initials among syllables": share * (own["initials"] > 0)}


def _sums(groups: Indices, values: Floats) -> Floats:
    """For each value, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups], np.float64)
