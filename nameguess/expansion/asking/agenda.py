"""What to put to a model: short forms that many names share, and the other doubtful names in their tables."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from math import prod
from typing import NamedTuple

from nameguess.expansion.asking.doubts import Doubt, Doubts
from nameguess.expansion.asking.session import Session
from nameguess.expansion.learning.lessons import TAUGHT
from nameguess.schema.expansion import SURE
from nameguess.schema.table import Table

SHARED = 4
"""A piece of fewer doubtful names is left to those names, where a model sees more of its context."""
EXAMPLES = 6


class Item(NamedTuple):
    """One numbered line of a prompt."""

    subject: str
    columns: int = 1
    """How many the answer is about."""
    examples: tuple[str, ...] = ()
    """For a short form, some names that have it."""
    table: Table | None = None
    """For a name, a table that has it."""
    position: int = 0
    """Its place there."""
    only_in: tuple[str, ...] = ("",)
    """The tables that the answer is for. A name that is also a piece of others must not define that piece."""


def agenda(session: Session, forms: bool = True, tried: Collection[str] = ()) -> list[Item]:
    """Short forms first, then names by table, the table that settles most first. `tried` holds names to leave out."""
    session.finish()
    doubts, shared = Doubts(), []
    for key, doubt in _doubts(session):
        doubts.set(key, doubt)
    by_table: dict[int, list[Item]] = defaultdict(list)
    for key, names in doubts.topics(SHARED if forms else len(doubts.by_name) + 1):
        count, (table, first, _), *others = sum(doubts.by_name[n].columns for n in names), *session.doubtful(names[0])
        if names != [key]:
            spread = names[:: -(-len(names) // EXAMPLES)]
            shared.append(Item(key, count, tuple(session.doubtful(name)[0].expansion.column for name in spread)))
        elif first.column not in tried:
            tables = dict.fromkeys([table.name, *(other.table.name for other in others)])
            only_in = tuple(tables) if session.names.is_piece(key) else ("",)
            by_table[id(table)].append(Item(first.column, count, (), table, first.position, only_in))
    groups = sorted(by_table.values(), key=lambda group: -sum(item.columns for item in group) / len(group))
    return shared + [item for group in groups for item in sorted(group, key=lambda item: item.position)]


def _doubts(session: Session) -> Iterator[tuple[str, Doubt]]:
    """Less those that a model has already had its say on."""

    def is_open(key: str) -> bool:
        return all(entry.rejected or entry.table for entry in session.answers.about(key))

    for key in session.doubtful_names():
        columns = session.doubtful(key)
        answered = {entry.table for entry in session.answers.about(key) if entry.is_guess}
        if "" in answered or answered >= {column.table.name for column in columns}:
            continue
        _, e, parts = min(columns, key=lambda column: column.expansion.confidence)
        said = [part.rule == TAUGHT and part.confidence > 0.5 and not is_open(part.letters) for part in parts]
        confidence = e.confidence / prod(part.confidence for part, so in zip(parts, said, strict=True) if so)
        if confidence < SURE:
            rest = [part._replace(confidence=1.0) if so else part for part, so in zip(parts, said, strict=True)]
            yield key, Doubt.of(key, len(columns), confidence, rest, is_open)
