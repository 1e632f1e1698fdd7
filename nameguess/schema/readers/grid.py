"""Find the header in the first rows of a CSV file or a sheet."""

import re
from collections.abc import Sequence

from nameguess.schema.table import Table

Row = Sequence[str]

HEAD_ROWS = 40
"""How many rows are looked at, not counting blank ones."""

_VALUE = re.compile(r"\s*(?!(19|20)\d\d\s*$)[-+($€£¥]*\d[\d\s.,:/%)TZ+-]*|\S+@\S+|https?://\S+")


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Row]) -> int | None:
    """The header's index: the first row that is not blank, unless it is a title above a better one."""
    used = [i for i, row in enumerate(rows) if any(map(str.strip, row))]
    if not used:
        return None
    width = max(filled(rows[i]) for i in used)
    place = next(n for n, i in enumerate(used) if not _could_be_title(rows[i], width))
    if place == 0:
        return used[0]
    first, header = rows[used[0]], rows[used[place]]
    below = rows[used[place + 1]] if place + 1 < len(used) else ()
    set_apart = used[place] - used[0] > place
    if _count_values(header) < _count_values(below) and filled(first) == 1:
        return used[place]
    # A sparse first row may also be a header with empty names, or head one column whose values hold separators.
    like_names = not _count_values(header) and bool(first[0].strip()) and not _split_prose(header)
    return used[place] if set_apart or like_names else used[0]


def grid_table(name: str, rows: Sequence[Row], header_index: int) -> Table:
    """The table under a header, without the nameless, empty columns that trailing separators leave."""
    table = Table.from_rows(name, rows[header_index], (row for row in rows[header_index + 1 :] if any(row)))
    columns = list(table.columns)
    while not columns[-1].name.strip() and not any(columns[-1].values):
        columns.pop()
    return Table(name, tuple(columns))


def _could_be_title(row: Row, width: int) -> bool:
    """A lone cell above a wider table, or a short note such as `Exported:,2024-01-31`."""
    count = filled(row)
    if count == 1:
        return width > 2 or (width == 2 and bool(row[0].strip()))
    return count < width and count <= 3 and filled(row[:count]) == count and (2 * count <= width or ":" in row[0])


def _count_values(row: Row) -> int:
    """How many cells look like data. Years do not, since they often head columns."""
    return sum(1 for cell in row if _VALUE.fullmatch(cell))


def _split_prose(row: Row) -> bool:
    return all(cell.startswith(" ") for cell in row[1:])
