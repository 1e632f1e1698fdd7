"""How large a table may be. Each limit is far above what real schemas hold."""

from nameguess.formats.readers.text import UnreadableError
from nameguess.schema.table import Table

MAX_COLUMNS = 100_000
MAX_NAME = 10_000
MAX_DEPTH = 16
"""Fields that are nested deeper stay one column."""


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UnreadableError(f"a table has over {MAX_COLUMNS:,} columns, which is the limit")


def check_name(name: str) -> str:
    if len(name) > MAX_NAME:
        raise UnreadableError(f"the name {name[:20]!r}... has {len(name):,} characters, and the limit is {MAX_NAME:,}")
    return name


def within_limits(table: Table) -> Table:
    check_width(len(table.columns))
    check_name(max([table.name, *table.names], key=len))
    return table
