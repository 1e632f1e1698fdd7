"""Find the header among the first rows of a table, and read the names in it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nameguess.formats.readers.cells import (
    JUDGED_CELLS,
    Row,
    cell_at,
    count_values,
    extent,
    filled,
    has_text,
    names_over_values,
)
from nameguess.schema.table import SAMPLE_ROWS, Table

HEAD_ROWS = 40
"""How many rows are searched for a header, not counting blank ones."""

_LEVELS = 3
_DBASE_NAME = re.compile(r"([^,]+),([BCDFGILMNTY])(?:,(\d+)(?:,(\d+))?)?")
_DBASE_TYPES = {"C": "VARCHAR({})", "N": "NUMERIC({},{})", "F": "FLOAT", "I": "INTEGER", "L": "BOOLEAN", "M": "TEXT"}
_DBASE_TYPES |= {"D": "DATE", "T": "TIMESTAMP"}


def find_header(rows: Sequence[Row]) -> int | None:
    """The header's index: the first row that is not blank, unless it is a title above a better one."""
    used = [i for i, row in enumerate(rows) if has_text(row)][:HEAD_ROWS]
    if not used:
        return None
    if place := _under_wide_titles([rows[i] for i in used]):
        return used[place]
    width = max(filled(rows[i]) for i in used)
    place = next((n for n, i in enumerate(used) if not _is_sparse(rows[i], width)), 0)
    if place == 0:
        return used[0]
    titles, header = [rows[i] for i in used[:place]], rows[used[place]]
    below = rows[used[place + 1]] if place + 1 < len(used) else ()
    # A sparse first row may also be a header with empty names, or head one column whose values hold separators.
    if count_values(header) < count_values(below) and (filled(titles[0]) == 1 or not count_values(header)):
        return used[place]
    set_apart = used[place] - used[0] > place
    like_names = not count_values(header) and not _split_prose(header)
    like_titles = all(all(title[: filled(title)]) for title in titles)
    if set_apart or (like_names and like_titles):
        return used[place]
    # Data that starts here is headed by the rows of groups and names above it, but not by their title.
    return next((i for i in used[:place] if filled(rows[i]) > 1), used[0])


def header_span(rows: Sequence[Row], found: int) -> range:
    """All rows of the header that holds the row `found`: groups may stand above the names."""
    first = last = found
    while last - first + 1 < _LEVELS and last + 1 < len(rows) and _continues(rows, first, last + 1):
        last += 1
    while last - first + 1 < _LEVELS and first and _heads(rows[first - 1], rows[first : last + SAMPLE_ROWS]):
        first -= 1
    return range(first, last + 1)


def names_in(levels: Sequence[Row], join: bool = False) -> list[str]:
    """Each column's lowest heading. Its groups go in front of it if `join` is set, or if names would repeat."""
    if len(levels) == 1:
        return list(levels[0])
    steps = [[cell_at(row, i) for row in levels] for i in range(max(map(len, levels)))]
    lowest = [next(filter(None, reversed(own)), "") for own in steps]
    if not join and len({*lowest} - {""}) == filled(lowest):
        return lowest
    for left, own in zip(steps, steps[1:], strict=False):  # noqa: RUF007 (a merged cell holds its text at the left)
        top = next((level for level, text in enumerate(own) if text), 0)
        own[:top] = left[:top]
    return [" ".join(dict.fromkeys(filter(None, own))) for own in steps]


def named_table(name: str, header: Row, rows: Sequence[Row]) -> Table:
    """The table under a header, without the nameless, empty columns that trailing separators leave."""
    sample = [row for row in rows[: 3 * SAMPLE_ROWS] if has_text(row)]
    if _has_row_names(header, sample):
        header = ["", *header]
    columns = list(Table.from_rows(name, header, sample).columns)
    while columns and not columns[-1].name.strip() and not has_text(columns[-1].values):
        columns.pop()
    typed = [found for column in columns if (found := _DBASE_NAME.fullmatch(column.name))]
    if len(typed) == len(columns) and any(found[3] for found in typed):  # as LibreOffice exports a dBase file
        columns = [
            replace(column, name=found[1], type=dbase_type(found[2], found[3], found[4]))
            for column, found in zip(columns, typed, strict=True)
        ]
    return Table(name, tuple(columns))


def dbase_type(letter: str, length: object, decimals: object) -> str:
    return _DBASE_TYPES.get(letter, "").format(length or 1, decimals or 0)


def _has_row_names(header: Row, rows: Sequence[Row]) -> bool:
    """R writes a name in front of each row, and none for them in the header."""
    if not rows or any(len(row) != len(header) + 1 for row in rows) or not any(row[-1].strip() for row in rows):
        return False
    names = [row[0] for row in rows]
    return names[:2] == ["1", "2"] or (len(header) > 1 and len(set(names)) == len(names))


def _under_wide_titles(rows: Sequence[Row]) -> int:
    """The place of a header under lines of prose that have about as many cells as the table, or more."""
    for place, row in enumerate(rows[:-1]):
        below = rows[place + 1 : place + 1 + SAMPLE_ROWS]
        if filled(row) == max(map(extent, below)) > 1 and not count_values(row) and names_over_values(row, below):
            titles, width = rows[:place], filled(row)
            odd = all(filled(title) != width or _split_prose(title) for title in titles)
            prose = any(len(cell.split()) > 2 or ":" in cell or cell[:1] == " " for title in titles for cell in title)
            clear = 2 * names_over_values(row, below) >= min(width, JUDGED_CELLS) or all(
                len(title) != len(row) for title in titles
            )
            pairs = any(map(count_values, titles)) and not any(count_values(title[:1]) for title in titles)
            return place if odd and clear and (prose or pairs) else 0
    return 0


def _continues(rows: Sequence[Row], first: int, at: int) -> bool:
    """Whether a row names columns that the header so far leaves nameless, or calls all alike."""
    row, above = rows[at], rows[first:at]
    if count_values(row) or not has_text(row):
        return False
    names = [tuple(cell_at(level, i) for level in above) for i in range(len(row))]
    start = 0 if len(above) > 1 else 1  # one nameless first column is an index
    if not any(row[i].strip() and (not any(names[i]) or names[i] == names[i - 1]) for i in range(start, len(row))):
        return False
    below = rows[at + 1 : at + 1 + SAMPLE_ROWS]
    holes = [i for i, name in enumerate(names) if any(name) and not row[i].strip()]
    if holes and below and all(cell_at(other, i) for i in range(extent(row)) for other in below[-2:]):
        return True
    return bool(names_over_values(row, below) or names_over_values(row, below[2:]) > 1)


def _heads(row: Row, table: Sequence[Row]) -> bool:
    """Whether a row above the header holds groups, or the names that it lacks. A title holds neither."""
    if count_values(row) or extent(row) > max(map(extent, table)) or _split_prose(row) or ":" in row[0]:
        return False
    return filled(row) > 1


def _is_sparse(row: Row, width: int) -> bool:
    """Like a title, a row of group headings or a note such as `Exported:,2024-01-31`, above a wider table."""
    count = filled(row)
    if row[0].startswith("#") and len(row) > 1 and _split_prose(row):  # a comment
        return True
    if width == 2:
        return (count == 1 and bool(row[0].strip())) or row[0].rstrip().endswith(":")
    return 2 * count <= width or (count < width and (_split_prose(row) or (count == 2 and ":" in row[0])))


def _split_prose(row: Row) -> bool:
    """Whether the row is one text that was cut at its commas."""
    return all(cell.startswith(" ") for cell in row[1:])
