"""A schema fit for a prompt: CREATE TABLE statements with the labels as comments."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from graphlib import CycleError, TopologicalSorter

from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from nameguess.errors import NameguessError
from nameguess.formats.comments import written_by_people
from nameguess.formats.ddl.tokens import sqlglot_dialect
from nameguess.formats.naming import unique_names
from nameguess.formats.selection import is_noise
from nameguess.formats.sql.dialects import DIALECTS, STANDARD, Dialect, script_dialect
from nameguess.formats.sql.names import Names
from nameguess.formats.writers.listing import harmless, shown_label
from nameguess.schema.expansion import ExpandedTable, Expansion
from nameguess.schema.table import Column, Key, Table

_PLAIN_TYPE = re.compile(r"[A-Za-z_][\w. ]*(\([\w ,*]*\))?[\w ]*(\[\d*\])*")
_FILE_TYPES = {
    r"u?int\d+": "BIGINT",
    r"(half)?float\d*|double": "DOUBLE",
    r"(large_)?string(_view)?|str|object|category|dictionary<values=(large_)?string.*": "TEXT",
    r"decimal\d+(\(.*\))": r"DECIMAL\1",
    r"date\d\d.*": "DATE",
    r"(timestamp|datetime64)\[.*": "TIMESTAMP",
    r"time\d\d.*": "TIME",
}
"""The types of Arrow, pandas and statistical packages."""
_VALUE_TYPES = {
    r"-?(0|[1-9]\d{0,17})": "BIGINT",
    r"-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]?\d+)?": "DOUBLE",
    r"\d{4}-\d\d-\d\d": "DATE",
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d.*": "TIMESTAMP",
    r"true|false": "BOOLEAN",
    r"[\s\S]*": "TEXT",
}


def create_tables(tables: Sequence[ExpandedTable], dialect: str | None, min_confidence: float) -> str:
    """Each table in its own dialect unless one is named, and after those that it refers to."""
    by_place = {expanded.table.place: expanded.table for expanded in tables}
    names = Names(by_place)

    def target(table: Table, key: Key) -> Table | None:
        near = (*table.namespace[: max(len(table.namespace) + 1 - len(key.target), 0)], *key.target)
        return by_place.get(near) or by_place.get(names.meant_by(key.target) or ())

    targets = {place: {key: target(t, key) for key in _keys(t) if key.target} for place, t in by_place.items()}
    needs = {own: [p for t in found.values() if t and (p := t.place) != own] for own, found in targets.items()}
    with suppress(CycleError):
        ranks = {place: rank for rank, place in enumerate(TopologicalSorter(needs).static_order())}
        tables = sorted(tables, key=lambda expanded: ranks[expanded.table.place])
    return "\n".join(
        _Statement(expanded, dialect, min_confidence).text(targets[expanded.table.place]) for expanded in tables
    )


class _Statement:
    def __init__(self, expanded: ExpandedTable, dialect: str | None, min_confidence: float) -> None:
        self.expanded, self.table, self.min_confidence = expanded, expanded.table, min_confidence
        self.dialect = script_dialect(dialect) if dialect else _dialect_of(self.table)

    def text(self, targets: dict[Key, Table | None]) -> str:
        table = self.table
        lines = [*self._columns(), *((self._key(key, targets.get(key)), "") for key in _keys(table))]
        last = max((i for i, (sql, _) in enumerate(lines) if sql), default=0)
        body = (
            " ".join(filter(None, [sql + "," * bool(sql and i < last), note and f"-- {note}"]))
            for i, (sql, note) in enumerate(lines)
        )
        kind = "" if table.kind == "table" else f"({table.kind})"
        about = " ".join(filter(None, [self._note(self.expanded.name, table.comment), kind]))
        opening = f"CREATE TABLE {self._table_name(table)} (" + (about and f" -- {about}")
        return "\n  ".join([opening, *body]) + "\n);\n"

    def _columns(self) -> Iterator[tuple[str, str]]:
        """Each line's SQL and comment. The fields of a struct are only comments, as its type defines them."""
        columns = self.table.columns
        whole = {column.name for column in columns if not column.path}
        names = unique_names(c.name or f"column_{i}" for i, c in enumerate(columns, 1))  # a file's names may repeat
        for name, column, label in zip(names, columns, self.expanded.columns, strict=True):
            note = self._note(label, column.comment)
            if column.path and column.path[0] in whole:
                yield from [("", f"{harmless(column.name)}: {note}")] if note else ()
                continue
            words = [self._name(name, column.sql_name), self._type(column), "NOT NULL" * column.not_null]
            yield " ".join(filter(None, words)), note

    def _key(self, key: Key, target: Table | None) -> str:
        own = self._list(key.columns, self.table)
        if key.kind != "foreign":
            return f"{'PRIMARY KEY' if key.kind == 'primary' else 'UNIQUE'} {own}"
        other = self._table_name(target) if target else ".".join(map(self._name, key.target))
        return f"FOREIGN KEY {own} REFERENCES {other} {self._list(key.target_columns, target)}".rstrip()

    def _list(self, names: Sequence[str], table: Table | None) -> str:
        stored = {column.name: column.sql_name for column in table.columns} if table and names else {}
        return f"({', '.join(self._name(name, stored.get(name, '')) for name in names)})" if names else ""

    def _note(self, label: Expansion, comment: str) -> str:
        shown = "" if is_noise(label, self.min_confidence) else shown_label(label, self.min_confidence)
        said = " ".join((label.description or comment * written_by_people(comment)).split())
        text = said if said.casefold().startswith(shown.casefold()) else ": ".join(filter(None, [shown, said]))
        return harmless(" ".join(text.split()))

    def _table_name(self, table: Table) -> str:
        written = table.place
        stored = table.sql_name[-len(written) :] if len(table.sql_name) >= len(written) else written
        return ".".join(self._name(name or "columns", own) for name, own in zip(written, stored, strict=True))

    def _name(self, written: str, stored: str = "") -> str:
        """Without quotes wherever the database would take it for the same name."""
        stored = stored or written
        is_word = re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", written) and written.upper() not in _reserved()
        return written if is_word and self.dialect.fold(written) == stored else self.dialect.quote(stored)

    def _type(self, column: Column) -> str:
        """As declared, or else as the sample values look. Nothing where neither tells."""
        kind, source = column.type, _dialect_of(self.table)
        if source == self.dialect and self.table.dialect and _PLAIN_TYPE.fullmatch(kind):
            return kind
        if not self.table.dialect:
            known = (found.expand(sql) for own, sql in _FILE_TYPES.items() if (found := re.fullmatch(own, kind, re.I)))
            kind = next(known, kind)
        if not kind and column.values:
            values = [*filter(None, column.values)] or [""]
            kind = next(sql for own, sql in _VALUE_TYPES.items() if all(re.fullmatch(own, v, re.I) for v in values))
        return _translated(kind, source, self.dialect)


def _dialect_of(table: Table) -> Dialect:
    with suppress(NameguessError):
        return script_dialect(table.dialect)
    return STANDARD


def _keys(table: Table) -> Sequence[Key]:
    """A dbt project tells only which table a column refers to."""
    return table.keys or [Key("foreign", (c.name,), (c.references,)) for c in table.columns if c.references]


@cache
def _translated(kind: str, source: Dialect, target: Dialect) -> str:
    """A type is users' text too: what is written is plain words, or sqlglot's spelling of what it parsed."""
    with suppress(SqlglotError, ValueError, RecursionError):
        parsed = exp.DataType.build(kind, dialect=sqlglot_dialect(source))
        if source != target or not _PLAIN_TYPE.fullmatch(kind):
            return parsed.sql(sqlglot_dialect(target), comments=False, unsupported_level=ErrorLevel.IGNORE)
    return kind if _PLAIN_TYPE.fullmatch(kind) else ""


@cache
def _reserved() -> frozenset[str]:
    lists = (sqlglot_dialect(DIALECTS[name]).generator().RESERVED_KEYWORDS for name in ("mysql", "duckdb", "redshift"))
    return frozenset(word.upper() for words in lists for word in words)
