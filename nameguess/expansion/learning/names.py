"""Where each name stands in a schema, and which names have each piece."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nameguess.expansion.glossary import name_key
from nameguess.schema.table import Table


class NameIndex:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.places: dict[str, list[tuple[int, int]]] = {}
        """By a name's key: the number of each table that has it, and its position there."""
        self.having: dict[str, list[str]] = {}
        for number, table in enumerate(tables):
            for position, column in enumerate(table.columns):
                self.places.setdefault(name_key(column.name), []).append((number, position))
        for key in self.places:
            for piece in {*key.split()}:
                self.having.setdefault(piece, []).append(key)

    def __contains__(self, subject: str) -> bool:
        """Whether some column has this name, or this piece."""
        return name_key(subject) in self.places or name_key(subject) in self.having

    def is_piece(self, key: str) -> bool:
        """Whether several names have it."""
        return len(self.having.get(key, ())) > 1

    def among(self, keys: Iterable[str], pieces: Iterable[str]) -> list[str]:
        """The names that are one of the keys, and then those that have one of the pieces."""
        return [*filter(self.places.__contains__, keys), *(n for piece in pieces for n in self.having.get(piece, ()))]

    def positions(self, names: Iterable[str]) -> dict[int, set[int]]:
        """By table."""
        positions = defaultdict(set)
        for number, position in (place for name in names for place in self.places[name]):
            positions[number].add(position)
        return positions
