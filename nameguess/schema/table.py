"""What every reader produces and every engine consumes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, get_args

SAMPLE_ROWS = 10
"""How many rows are read from a source."""

CELL_LENGTH = 60
"""How many characters of a cell are kept."""

KeyKind = Literal["primary", "unique", "foreign"]


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    """Exactly as written: it may be empty, or repeat another's."""
    values: tuple[str, ...] = ()
    """One cell per sample row; an empty string is a missing value."""
    type: str = ""
    """The declared type, where the source has one."""
    comment: str = ""
    """What people wrote about the column in the schema."""
    references: str = ""
    """The name of the table that a foreign key points to."""
    path: tuple[str, ...] = ()
    """For a nested field, the steps that `name` joins with dots; empty for a plain column."""
    sql_name: str = ""
    """The name as the database stores it, where DDL wrote it without quotes and in another case."""
    definition: str = ""
    """On MySQL, what follows the name in CREATE TABLE. From PostgreSQL or DuckDB itself, the type as it is stored."""
    not_null: bool = False

    @property
    def distinct_values(self) -> tuple[str, ...]:
        """In order, without the missing ones."""
        return tuple(dict.fromkeys(filter(None, self.values)))


@dataclass(frozen=True, slots=True)
class Key:
    """A primary, unique or foreign key."""

    kind: KeyKind
    columns: tuple[str, ...]
    target: tuple[str, ...] = ()
    """The table that a foreign key points to, after as much of its namespace as the source tells."""
    target_columns: tuple[str, ...] = ()
    """Empty if the source leaves them to the target's primary key."""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    namespace: tuple[str, ...] = ()
    """What holds the table, outermost first: a database's schema, or a file's folders."""
    comment: str = ""
    dialect: str = ""
    """The SQL dialect of the source, if it has one."""
    kind: str = "table"
    """`table`, `view`, `materialized view` or `foreign table`."""
    sql_name: tuple[str, ...] = ()
    """The qualified name as the database stores it; empty for a table that is not from SQL."""
    keys: tuple[Key, ...] = ()
    encoding_unsure: bool = False
    """Whether the file's encoding is a guess, so that any text outside ASCII may be garbled."""

    @classmethod
    def from_rows(
        cls, name: str, header: Sequence[str], rows: Iterable[Sequence[object]] = (), namespace: tuple[str, ...] = ()
    ) -> "Table":
        """A table with the first few of `rows` as its sample. Short rows are padded and long ones cut."""
        sample = list(islice(rows, SAMPLE_ROWS))
        columns = (
            Column(column, tuple(cell_text(row[i]) if i < len(row) else "" for row in sample))
            for i, column in enumerate(header)
        )
        return cls(name, tuple(columns), namespace)

    def with_keys(self, keys: Iterable[Key]) -> "Table":
        """The table with these keys, and with what they say of its columns."""
        if not (own := tuple(sorted(dict.fromkeys(keys), key=lambda key: get_args(KeyKind).index(key.kind)))):
            return self
        targets = {name: key.target[-1] for key in own if key.target for name in key.columns}
        primary = own[0].columns if own[0].kind == "primary" else ()
        columns = (
            replace(c, references=targets.get(c.name, ""), not_null=c.not_null or c.name in primary)
            if c.name in targets or c.name in primary
            else c
            for c in self.columns
        )
        return replace(self, columns=tuple(columns), keys=own)

    @property
    def place(self) -> tuple[str, ...]:
        """Its namespace and its name."""
        return (*self.namespace, self.name)

    @property
    def full_name(self) -> str:
        return ".".join(self.place)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.values for column in self.columns), strict=False))


def cell_text(cell: object) -> str:
    return "" if cell is None else str(cell)[:CELL_LENGTH]
