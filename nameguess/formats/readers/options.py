"""How sources are read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from nameguess.errors import NameguessError
from nameguess.schema.table import Table


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    """The encoding of text files; detected if not given."""
    dialect: str | None = None
    """The SQL dialect of DDL files."""
    schemas: Sequence[str] = ()
    """Glob patterns: only these schemas of a database are read."""
    tables: Sequence[str] = ()
    """Glob patterns: only these tables are read."""
    sample: bool = True
    """Whether sample values are taken."""
    header: int | str | None = None
    """The row of a text file or sheet that holds the names, from 1, or several as `2-3`; found if not given."""

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise NameguessError(f"unknown encoding {self.encoding!r}: try utf-8, utf-16, cp1252 or gbk") from None
        if self.header is not None and not self.header_rows:
            raise NameguessError(f"--header takes a row's number from 1, or rows such as 2-3, not {self.header!r}")

    @property
    def header_rows(self) -> range | None:
        """The indices of the header's rows, if they are given."""
        rows = re.fullmatch(r"([1-9]\d{0,5})(?:-(\d{1,6}))?", str(self.header))
        return range(int(rows[1]) - 1, int(rows[2] or rows[1])) if rows else None

    def wants_schema(self, name: str) -> bool:
        return _matches([name], self.schemas)

    def wants_table(self, name: str, namespace: Sequence[str] = ()) -> bool:
        """Patterns match the bare name or the qualified one: `orders` or `hr.orders`."""
        return _matches([".".join([*namespace[i:], name]) for i in range(len(namespace) + 1)], self.tables)

    def select(self, tables: Sequence[Table]) -> list[Table]:
        """The wanted tables, with their samples only if those are wanted too."""
        wanted = [table for table in tables if self.wants_table(table.name, table.namespace)]
        if self.sample:
            return wanted
        return [replace(t, columns=tuple(replace(column, values=()) for column in t.columns)) for t in wanted]


def _matches(names: Sequence[str], patterns: Sequence[str]) -> bool:
    patterns = [patterns] if isinstance(patterns, str) else patterns
    return not patterns or any(
        name == pattern or fnmatchcase(name.lower(), pattern.lower()) for name in names for pattern in patterns
    )
