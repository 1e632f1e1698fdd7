"""Find the header in the first rows of a CSV file or a sheet."""

import re
from collections.abc import Sequence

from nameguess.schema.table import CELL_LENGTH, Table

Row = Sequence[str]

HEAD_ROWS = 40
"""How many rows are looked at, not counting blank ones."""

_VALUE = re.compile(r"\s*(?!(19|20)\d\d\s*$)[-+($€£¥]*\d[\d\s.,:/%)TZ+-]*|\S+@\S+|https?://\S+")


def has_text(row: Row) -> bool:
    return any(map(str.strip, row))


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Row]) -> int | None:
    """The header's index: the first row that is not blank, unless it is a title above a better one."""
    used = [i for i, row in enumerate(rows) if has_text(row)]
    if not used:
        return None
    width = max(filled(rows[i]) for i in used)
    place = next(n for n, i in enumerate(used) if not _is_sparse(rows[i], width))
    if place == 0:
        return used[0]
    titles, header = [rows[i] for i in used[:place]], rows[used[place]]
    below = rows[used[place + 1]] if place + 1 < len(used) else ()
    # A sparse first row may also be a header with empty names, or head one column whose values hold separators.
    if _count_values(header) < _count_values(below) and (filled(titles[0]) == 1 or not _count_values(header)):
        return used[place]
    set_apart = used[place] - used[0] > place
    like_names = not _count_values(header) and not _split_prose(header)
    like_titles = all(all(title[: filled(title)]) for title in titles)
    return used[place] if set_apart or (like_names and like_titles) else used[0]


def grid_table(name: str, rows: Sequence[Row], header_index: int) -> Table:
    """The table under a header, without the nameless, empty columns that trailing separators leave."""
    table = Table.from_rows(name, rows[header_index], (row for row in rows[header_index + 1 :] if has_text(row)))
    columns = list(table.columns)
    while not columns[-1].name.strip() and not has_text(columns[-1].values):
        columns.pop()
    return Table(name, tuple(columns))


def _is_sparse(row: Row, width: int) -> bool:
    """Like a title, a row of group headings or a note such as `Exported:,2024-01-31`, above a wider table."""
    count = filled(row)
    if row[0].startswith("#") and len(row) > 1 and _split_prose(row):  # a comment
        return True
    if width == 2:
        return count == 1 and bool(row[0].strip())
    return 2 * count <= width or (count < width and (_split_prose(row) or (count == 2 and ":" in row[0])))


def _split_prose(row: Row) -> bool:
    """Whether the row is one text that was cut at its commas."""
    return all(cell.startswith(" ") for cell in row[1:])


def _count_values(row: Row) -> int:
    """How many cells look like data. Years do not, since they often head columns."""
    return sum(1 for cell in row if _VALUE.fullmatch(cell[:CELL_LENGTH]))
