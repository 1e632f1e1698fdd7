"""The engine's guesses for a schema, and which answers it knew when it made them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from nameguess.expansion.learning.answers import keys_of
from nameguess.expansion.learning.names import NameIndex
from nameguess.formats.glossary import Entry
from nameguess.schema.expansion import ExpandedTable
from nameguess.schema.table import Table

Guesser = Callable[[Sequence[Table], Sequence[Entry]], list[ExpandedTable]]


class EngineRuns:
    """It keeps the first run beside the last, so that an answer can be taken back without a further one."""

    def __init__(self, guess: Guesser, names: NameIndex, first: list[ExpandedTable], known: Sequence[Entry]) -> None:
        self._guess, self._names = guess, names
        self._first, self._first_known = first.copy(), Counter(known)
        self.tables, self.known = first, Counter(known)
        """Of the last run."""

    def unlearn(self, gone: Iterable[Entry]) -> list[str]:
        """Give the names that these answers may have swayed guesses without them, and return their keys.

        If the first run knew the answers too, their tables are guessed again.
        """
        learned = Counter(entry for entry in gone if self.known[entry] and not (entry.is_guess or entry.rejected))
        keys = sorted({key for entry in learned for key in keys_of(entry)})
        names = self._names.among(keys, keys)
        positions = self._names.positions(names)
        if positions and learned & self._first_known:
            self._first_known -= learned
            again = self._guess([self.tables[number].table for number in positions], [*self._first_known.elements()])
            for number, table in zip(positions, again, strict=True):
                self._first[number] = _with(self._first[number], table, positions[number])
        for number, some in positions.items():
            self.tables[number] = _with(self.tables[number], self._first[number], some)
        return names


def _with(table: ExpandedTable, other: ExpandedTable, positions: Collection[int]) -> ExpandedTable:
    """`table` with the other's labels at some positions."""
    sources = [*enumerate(other if position in positions else table for position in range(len(table.columns)))]
    return replace(table, columns=tuple(t.columns[i] for i, t in sources), parts=tuple(t.parts[i] for i, t in sources))
