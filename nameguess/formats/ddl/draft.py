"""A table that later statements may still change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from nameguess.formats.sql.dialects import Dialect
from nameguess.formats.sql.names import Name
from nameguess.schema.table import SAMPLE_ROWS, Column, Key, KeyKind, Table, cell_text

_SUFFIXES = {"primary": "pkey", "unique": "key", "foreign": "fkey"}


class _Key(NamedTuple):
    """A key by the places of its columns, so that it follows when they or their tables are renamed."""

    name: str
    kind: KeyKind
    places: list[int]
    target: "Draft | Name"
    target_columns: Sequence[int | str]


@dataclass(eq=False)
class Draft:
    """Its columns go by their stored names."""

    written: Name
    stored: Name
    dialect: Dialect
    kind: str = "table"
    start: int = 0
    """Where the script defines it."""
    comment: str = ""
    _slots: list[list[Column]] = field(default_factory=list)
    """Each column, followed by its nested fields. A dropped column leaves its slot empty, so that none ever moves."""
    _places: dict[str, int] = field(default_factory=dict)
    _rows: list[dict[int, str]] = field(default_factory=list)
    _keys: list[_Key] = field(default_factory=list)

    @property
    def columns(self) -> list[Column]:
        return [column for slot in self._slots for column in slot]

    def column(self, name: str) -> list[Column]:
        """A column and its fields; nothing if there is no such column."""
        place = self._places.get(self._fold(name))
        return [] if place is None else self._slots[place]

    def add(self, columns: Iterable[Column]) -> None:
        """Each field comes after its column. A name that is there already is defined anew, in its old place."""
        place = -1
        for column in columns:
            if column.path:
                self._slots[place].append(column)
            else:
                place = self._places.setdefault(self._fold(column.sql_name or column.name), len(self._slots))
                self._slots[place : place + 1] = [[column]]

    def change(self, name: str, /, **fields: Any) -> None:
        if slot := self.column(name):
            slot[0] = replace(slot[0], **fields)

    def swap(self, name: str, columns: Sequence[Column]) -> None:
        """Put another column and its fields, or nothing, in the place of one."""
        place = self._places.pop(self._fold(name))
        self._slots[place] = []
        if columns:
            self._places.setdefault(self._fold(columns[0].sql_name or columns[0].name), place)
            self.add(columns)

    def add_key(
        self,
        name: str,
        kind: KeyKind,
        columns: Sequence[str],
        target: "Draft | Name" = (),
        target_columns: Sequence[str] = (),
    ) -> None:
        """A key without a name gets the one that PostgreSQL would give it, since a migration may drop it by that."""
        places = [self._places.get(self._fold(column), -1) for column in columns]
        if places and -1 not in places:
            name = name or "_".join([self.stored[-1], *(columns if kind != "primary" else ()), _SUFFIXES[kind]])
            known = target._places if isinstance(target, Draft) else {}
            theirs = [known.get(self._fold(column), column) for column in target_columns]
            self._keys.append(_Key(name.lower(), kind, places, target, theirs))

    def drop_key(self, name_or_kind: str) -> None:
        self._keys = [key for key in self._keys if name_or_kind.lower() not in (key.name, key.kind)]

    def add_row(self, names: Sequence[str], cells: Sequence[str]) -> None:
        places = [self._places.get(self._fold(name), -1) for name in names] or sorted(self._places.values())
        if len(places) == len(cells) and len(self._rows) < SAMPLE_ROWS:
            self._rows.append(dict(zip(places, map(cell_text, cells), strict=True)))

    def table(self) -> Table:
        columns = tuple(
            replace(c, values=tuple("" if c.path else row.get(place, "") for row in self._rows)) if self._rows else c
            for place, slot in enumerate(self._slots)
            for c in slot
        )
        *namespace, name = self.written
        table = Table(name, columns, tuple(namespace), self.comment, self.dialect.name, self.kind, self.stored)
        return table.with_keys(key for key in map(self._finished, self._keys) if all(key.columns + key.target_columns))

    def _finished(self, key: _Key) -> Key:
        if isinstance(key.target, Draft):
            return Key(key.kind, self._names(key.places), key.target.written, key.target._names(key.target_columns))
        return Key(key.kind, self._names(key.places), key.target, self._names(key.target_columns))

    def _names(self, columns: Sequence[int | str]) -> Name:
        """Empty for a column that has been dropped."""
        return tuple(c if isinstance(c, str) else "".join(own.name for own in self._slots[c][:1]) for c in columns)

    def _fold(self, name: str) -> str:
        """Databases that keep the case of a bare name ignore case when they compare."""
        return name.lower() if self.dialect.fold is str else name
