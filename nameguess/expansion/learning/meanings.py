"""A naming standard that lists several meanings for a short form confirms each of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nameguess.expansion.glossary import name_key
from nameguess.formats.glossary import Entry
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table


def ambiguous_names(glossary: Iterable[Entry], tables: Sequence[Table]) -> set[str]:
    """Those with a piece to which people have given several meanings for all tables."""
    meanings = defaultdict(set)
    for entry in glossary:
        if entry.label and not (entry.table or entry.location or entry.rejected or entry.is_guess):
            meanings[name_key(entry.column)].add(entry.label.casefold())
    pieces = {key for key, labels in meanings.items() if len(labels) > 1 and " " not in key}
    names = (name for table in tables for name in table.names) if pieces else ()
    return {name for name in names if (key := name_key(name)) not in pieces and not pieces.isdisjoint(key.split())}


def confirmed(
    tables: Sequence[Table], taught: Iterable[list[Guess]], untaught: Iterable[list[Guess]], names: set[str]
) -> Iterator[list[Guess]]:
    """The taught guesses. Where one of `names` has the same label without teaching, it is at least as sure."""
    for table, guesses, plain in zip(tables, taught, untaught, strict=True):
        yield [
            replace(new, confidence=max(new.confidence, old.confidence))
            if name in names and name_key(new.label) == name_key(old.label)
            else new
            for name, new, old in zip(table.names, guesses, plain, strict=True)
        ]
