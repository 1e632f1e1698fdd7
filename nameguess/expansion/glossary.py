"""Which entry of the team's glossary is about a column."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from nameguess.formats.glossary import Entry
from nameguess.rules.splitting import words
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Column

Scope = tuple[str, ...]
"""The qualified name of the table that an entry is about; one empty part for any table."""


class EntryIndex:
    def __init__(self, glossary: Sequence[Entry]) -> None:
        self._entries: dict[tuple[str, Scope], list[Entry]] = defaultdict(list)
        self._further_qualified: dict[tuple[str, Scope], list[Entry]] = defaultdict(list)
        """Each entry again under the ends of its table's name: `orders` for `hr.orders`."""
        for entry in (entry for entry in glossary if not entry.rejected):
            self._add(entry, entry.column, entry.location[:-1] or [entry.table])
            if "." in entry.column and not (entry.table or entry.location):  # a nested field, or `orders.cust_nm`
                *table, column = entry.column.split(".")
                if all(table):
                    self._add(entry, column, table)

    def _add(self, entry: Entry, column: str, table: Sequence[str]) -> None:
        name, scope = _key(column), _scope(table)
        self._entries[name, scope].append(entry)
        for end in _ends(scope):
            self._further_qualified[name, end].append(entry)

    def settle(self, column: Column, table: Sequence[str], guess: Guess) -> Guess | None:
        """The label that people gave a column. Where they gave several, `guess` chooses.

        `table` is the table's namespace and name. An entry for this table beats one for any.
        """
        if self._entries:
            name, here = _key(column.name), _scope(table)
            entries = (
                self._entries.get((name, here))
                or self._further_qualified.get((name, here))
                or next(filter(None, (self._entries.get((name, end)) for end in [*_ends(here), ("",)])), None)
            )
            if entries:
                return _choose([e for e in entries if e.column == column.name] or entries, guess)
        return None


def _choose(entries: Sequence[Entry], guess: Guess) -> Guess:
    """The engine has learned all of these labels, so its order of them is the context's choice."""
    counts = Counter(_key(entry.label) for entry in entries)
    spelled = {_key(entry.label): entry.label for entry in reversed(entries)}
    ranks = {_key(label): rank for rank, label in enumerate([guess.label, *guess.alternatives])}
    best, *others = sorted(counts, key=lambda key: (ranks.get(key, len(ranks)), -counts[key]))
    confidence = max(counts[best] / counts.total(), guess.confidence if ranks.get(best) == 0 else 0.0)
    return Guess(spelled[best], round(confidence, 3), tuple(spelled[key] for key in others[:4]))


def _key(name: str) -> str:
    """Letter case and separators do not make another name."""
    return " ".join(words(name)) or name


def _scope(parts: Sequence[str]) -> Scope:
    return tuple(".".join(parts).casefold().split("."))


def _ends(scope: Scope) -> list[Scope]:
    """The name with ever fewer of its qualifiers."""
    return [scope[i:] for i in range(1, len(scope))]
