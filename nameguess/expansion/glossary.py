"""Which entry of the team's glossary is about a column."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from nameguess.formats.glossary import Entry
from nameguess.rules.splitting import words
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Column, Table

Scope = tuple[str, ...]
"""The qualified name of the table that an entry is about; one empty part for any table."""

_log = logging.getLogger(__name__)


class EntryIndex:
    def __init__(self, glossary: Sequence[Entry]) -> None:
        self._entries: dict[tuple[str, Scope], list[Entry]] = defaultdict(list)
        self._further_qualified: dict[tuple[str, Scope], list[Entry]] = defaultdict(list)
        """Each entry again under the ends of its table's name: `orders` for `hr.orders`."""
        for entry in (entry for entry in glossary if entry.label and not entry.rejected):
            self._add(entry, entry.column, entry.location[:-1] or [entry.table])
            if "." in entry.column and not (entry.table or entry.location):  # a nested field, or `orders.cust_nm`
                *table, column = entry.column.split(".")
                if all(table):
                    self._add(entry, column, table)

    def _add(self, entry: Entry, column: str, table: Sequence[str]) -> None:
        name, scope = name_key(column), _scope(table)
        self._entries[name, scope].append(entry)
        for end in _ends(scope):
            self._further_qualified[name, end].append(entry)

    def settle(self, column: Column, table: Sequence[str], guess: Guess) -> Guess | None:
        """The label that people gave a column. Where they gave several, `guess` chooses.

        `table` is the table's namespace and name. An entry for this table beats one for any.
        """
        entries = self.about(column, table, is_guess=False)
        return _choose(entries, guess) if entries else None

    def guesses(self, column: Column, table: Sequence[str]) -> Sequence[Entry]:
        """What models said of a column."""
        return self.about(column, table, is_guess=True)

    def about(self, column: Column, table: Sequence[str], is_guess: bool) -> Sequence[Entry]:
        if self._entries:
            name, here = name_key(column.name), _scope(table)
            wider = (self._entries.get((name, end), ()) for end in [*_ends(here), ("",)])
            for some in (self._entries.get((name, here), ()), self._further_qualified.get((name, here), ()), *wider):
                if entries := [entry for entry in some if entry.is_guess == is_guess]:
                    entries = [entry for entry in entries if entry.by] or entries  # an answer corrects a dictionary
                    return [entry for entry in entries if entry.column == column.name] or entries
        return ()


def warn_of_unknown_tables(glossary: Sequence[Entry], tables: Sequence[Table]) -> None:
    """An entry for a misspelled table would otherwise be lost without a word."""
    here = {_scope(table.place) for table in tables}
    ends = {end for scope in here for end in [scope, *_ends(scope)]}
    named = dict.fromkeys(entry.table for entry in glossary if entry.table and not (entry.location or entry.is_guess))
    unknown = [name for name in named if _scope([name]) not in ends and here.isdisjoint(_ends(_scope([name])))]
    if unknown:
        others = f" or {len(unknown) - 3:,} more" if len(unknown) > 3 else ""
        _log.warning("No table is named %s%s, as the glossary has it.", ", ".join(map(repr, unknown[:3])), others)


def _choose(entries: Sequence[Entry], guess: Guess) -> Guess:
    """The engine has learned all of these labels, so its order of them is the context's choice."""
    counts = Counter(name_key(entry.label) for entry in entries)
    spelled = {name_key(entry.label): entry.label for entry in reversed(entries)}
    ranks = {name_key(label): rank for rank, label in enumerate([guess.label, *guess.alternatives])}
    best, *others = sorted(counts, key=lambda key: (ranks.get(key, len(ranks)), -counts[key]))
    confidence = max(counts[best] / counts.total(), guess.confidence if ranks.get(best) == 0 else 0.0)
    return Guess(spelled[best], round(confidence, 3), tuple(spelled[key] for key in others[:4]))


@lru_cache(maxsize=2**18)
def name_key(name: str) -> str:
    """Letter case and separators do not make another name."""
    return " ".join(words(name)) or name


def _scope(parts: Sequence[str]) -> Scope:
    return tuple(".".join(parts).casefold().split("."))


def _ends(scope: Scope) -> list[Scope]:
    """The name with ever fewer of its qualifiers."""
    return [scope[i:] for i in range(1, len(scope))]
