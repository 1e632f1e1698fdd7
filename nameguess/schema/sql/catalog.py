"""The tables that a script has defined so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nameguess.schema.sql.dialects import Dialect
from nameguess.schema.sql.names import Name, Names
from nameguess.schema.sql.tokens import Phrase, Token
from nameguess.schema.table import SAMPLE_ROWS, Column, Table, cell_text


@dataclass
class Draft:
    """A table that later statements may still change. Its columns go by their stored names."""

    written: Name
    stored: Name
    dialect: Dialect
    kind: str = "table"
    comment: str = ""
    columns: dict[Name, Column] = field(default_factory=dict)
    rows: list[dict[Name, str]] = field(default_factory=list)

    def key(self, name: str) -> Name:
        return _key((name,), self.dialect)

    def add(self, columns: Iterable[Column]) -> None:
        self.columns.update(self._keyed(columns))

    def change(self, name: str, /, **fields: Any) -> None:
        if (key := self.key(name)) in self.columns:
            self.columns[key] = replace(self.columns[key], **fields)

    def swap(self, name: str, columns: Sequence[Column]) -> None:
        """Put `columns` in the place of a column and its fields."""
        key, new = self.key(name), self._keyed(columns)
        if new.keys() == {key}:
            self.columns.update(new)
            return
        entries = list(self.columns.items())
        start = end = list(self.columns).index(key)
        while end < len(entries) and entries[end][0][:1] == key:
            end += 1
        self.columns = dict([*entries[:start], *new.items(), *entries[end:]])

    def _keyed(self, columns: Iterable[Column]) -> dict[Name, Column]:
        return {_key(c.path or (c.sql_name or c.name,), self.dialect): c for c in columns}

    def add_row(self, names: Sequence[str], cells: Sequence[str]) -> None:
        keys = [*map(self.key, names)] or [key for key in self.columns if len(key) == 1]
        if len(keys) == len(cells) and len(self.rows) < SAMPLE_ROWS:
            self.rows.append(dict(zip(keys, map(cell_text, cells), strict=True)))

    def table(self) -> Table:
        columns = tuple(
            replace(column, values=tuple(row.get(key, "") for row in self.rows)) if self.rows else column
            for key, column in self.columns.items()
        )
        *namespace, name = self.written
        return Table(name, columns, tuple(namespace), self.comment, self.dialect.name, self.kind, self.stored)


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

    def find(self, phrase: Phrase, name: list[Token]) -> Draft | None:
        """The table of that name, or the only one that it could mean with more or fewer qualifiers."""
        key = _table_key(self.qualify(phrase, name)[1], self.dialect)
        return self.drafts.get(key) or self.drafts.get(self._names.meant_by(key) or ())


def _key(name: Name, dialect: Dialect) -> Name:
    """Databases that keep the case of a bare name ignore case when they compare."""
    return tuple(map(str.lower, name)) if dialect.fold is str else name


def _table_key(name: Name, dialect: Dialect) -> Name:
    return name if dialect.name in ("mysql", "bigquery") else _key(name, dialect)
