"""The tables that a script has defined so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nameguess.formats.ddl.tokens import Phrase, Token
from nameguess.formats.sql.dialects import Dialect
from nameguess.formats.sql.names import Name, Names
from nameguess.schema.table import SAMPLE_ROWS, Column, Table, cell_text


@dataclass
class Draft:
    """A table that later statements may still change. Its columns go by their stored names."""

    written: Name
    stored: Name
    dialect: Dialect
    kind: str = "table"
    comment: str = ""
    _slots: list[list[Column]] = field(default_factory=list)
    """Each column, followed by its nested fields. A dropped column leaves its slot empty, so that none ever moves."""
    _places: dict[Name, int] = field(default_factory=dict)
    _rows: list[dict[int, str]] = field(default_factory=list)

    @property
    def columns(self) -> list[Column]:
        return [column for slot in self._slots for column in slot]

    def column(self, name: str) -> list[Column]:
        """A column and its fields; nothing if there is no such column."""
        place = self._places.get(self._key(name))
        return [] if place is None else self._slots[place]

    def add(self, columns: Iterable[Column]) -> None:
        """Each field comes after its column. A name that is there already is defined anew, in its old place."""
        place = -1
        for column in columns:
            if column.path:
                self._slots[place].append(column)
            else:
                place = self._places.setdefault(self._key(column.sql_name or column.name), len(self._slots))
                self._slots[place : place + 1] = [[column]]

    def change(self, name: str, /, **fields: Any) -> None:
        if slot := self.column(name):
            slot[0] = replace(slot[0], **fields)

    def swap(self, name: str, columns: Sequence[Column]) -> None:
        """Put another column and its fields, or nothing, in the place of one."""
        place = self._places.pop(self._key(name))
        self._slots[place] = []
        if columns:
            self._places.setdefault(self._key(columns[0].sql_name or columns[0].name), place)
            self.add(columns)

    def add_row(self, names: Sequence[str], cells: Sequence[str]) -> None:
        places = [self._places.get(self._key(name), -1) for name in names] or sorted(self._places.values())
        if len(places) == len(cells) and len(self._rows) < SAMPLE_ROWS:
            self._rows.append(dict(zip(places, map(cell_text, cells), strict=True)))

    def table(self) -> Table:
        columns = tuple(
            replace(c, values=tuple("" if c.path else row.get(place, "") for row in self._rows)) if self._rows else c
            for place, slot in enumerate(self._slots)
            for c in slot
        )
        *namespace, name = self.written
        return Table(name, columns, tuple(namespace), self.comment, self.dialect.name, self.kind, self.stored)

    def _key(self, name: str) -> Name:
        return _key((name,), self.dialect)


class Catalog:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.drafts: dict[Name, Draft] = {}
        self.database: list[Token] = []
        self.schema = [Token("DBO", "dbo", 0, 0)] if dialect.name == "tsql" else []
        self._names = Names()

    def qualify(self, phrase: Phrase, name: list[Token]) -> tuple[Name, Name]:
        """A table's full name, as written and as stored."""
        if len(name) == 1:
            name = self.schema + name
        if len(name) == 2:
            name = self.database + name
        return tuple(part.text for part in name), tuple(map(phrase.stored, name))

    def put(self, draft: Draft) -> None:
        key = _table_key(draft.stored, self.dialect)
        self.drafts[key] = draft
        self._names.add(key)

    def remove(self, draft: Draft) -> None:
        key = _table_key(draft.stored, self.dialect)
        del self.drafts[key]
        self._names.remove(key)

    def drop(self, phrase: Phrase, name: list[Token]) -> None:
        """Only the table of exactly that name, since a dump drops each table before it has made it."""
        if draft := self.drafts.get(_table_key(self.qualify(phrase, name)[1], self.dialect)):
            self.remove(draft)

    def find(self, phrase: Phrase, name: list[Token]) -> Draft | None:
        """The table of that name, or the only one that it could mean with more or fewer qualifiers."""
        key = _table_key(self.qualify(phrase, name)[1], self.dialect)
        return self.drafts.get(key) or self.drafts.get(self._names.meant_by(key) or ())


def _key(name: Name, dialect: Dialect) -> Name:
    """Databases that keep the case of a bare name ignore case when they compare."""
    return tuple(map(str.lower, name)) if dialect.fold is str else name


def _table_key(name: Name, dialect: Dialect) -> Name:
    return name if dialect.name in ("mysql", "bigquery") else _key(name, dialect)
