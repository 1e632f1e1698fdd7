"""What a cell of text looks like, which tells a row of names from a row of data."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from nameguess.schema.table import CELL_LENGTH

Row = Sequence[str]

JUDGED_CELLS = 200
"""A wider row is judged by its start."""

_KINDS = re.compile(
    r"""(?ix) (?P<missing> | n/?a | nan | null | none | nil | \\N | [-.?*]+ | \#\S+[!?] | \#n/a )
    | (?P<year> (19|20)\d\d )
    | (?P<integer> -?\d+ )
    | (?P<number> [-+($€£¥]*(\d[\d\s,']*[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s?[%)€]? )
    | (?P<code> [-+(]*\d[\d\s.,:/()TZ+-]*([ap]m)? | [\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12} )  # dates, phones, ids
    | (?P<email> [\w.+-]+@[\w-]+(\.[\w-]+)*\.[a-z]{2,} )
    | (?P<address> https?://\S+ | \S+@\S+ )"""
)
_NUMBERS = ("year", "integer", "number")


@lru_cache(4096)
def kind(cell: str) -> str:
    """`text`, or the name of a group in `_KINDS`."""
    found = _KINDS.fullmatch(cell[:CELL_LENGTH].strip())
    return found.lastgroup or "" if found else "text"


def has_text(row: Row) -> bool:
    return any(map(str.strip, row))


def filled(row: Row) -> int:
    return len([*filter(None, map(str.strip, row))])


def extent(row: Row) -> int:
    """The row's length without its empty end."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def cell_at(row: Row, i: int) -> str:
    return row[i].strip() if i < len(row) else ""


def count_values(row: Row) -> int:
    """How many cells look like data. Years do not, since they often head columns."""
    return sum(kind(cell) not in ("text", "missing", "year") for cell in row[:JUDGED_CELLS])


def column_kind(rows: Sequence[Row], i: int) -> str:
    """The commonest kind in a column, or `text` if any cell is text."""
    kinds: list[str] = []
    for row in rows:
        if (own := kind(cell_at(row, i))) == "text":
            return own
        kinds += [own] * (own != "missing")
    return max(dict.fromkeys(kinds), key=kinds.count, default="missing")


def names_over_values(row: Row, below: Sequence[Row]) -> int:
    """How many columns have text in this row, and none under it."""
    cells = enumerate(row[:JUDGED_CELLS])
    return sum(kind(cell) == "text" and column_kind(below, i) not in ("text", "missing") for i, cell in cells)


def is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a first row is like the rows under it, and so no header."""
    row, below = row[:JUDGED_CELLS], [other[:JUDGED_CELLS] for other in below if other != row]
    if names_over_values(row, below):
        return False
    pairs = [(kind(cell), column_kind(below, i)) for i, cell in enumerate(row)]
    if any(own == "email" and under in ("email", "missing") for own, under in pairs):
        return True
    if not below or (_is_scale(row) and not _is_scale(below[0])):
        return False
    typed = [(own, under) for own, under in pairs if own not in ("text", "missing") and under != "missing"]
    alike = [own for own, under in typed if own == under or (own != "year" and {own, under} <= {*_NUMBERS})]
    repeats = [sum(cell_at(other, i) == cell.strip() for other in below) for i, cell in enumerate(row) if cell.strip()]
    if 2 * len(alike) <= len(typed):
        return not typed and 3 * sum(count > max(1, len(below) / 3) for count in repeats) >= len(repeats)
    counts_up = row[0].strip() in ("0", "1") and cell_at(below[0], 0) == str(int(row[0]) + 1)
    return counts_up or any(repeats) or 3 * len(alike) >= len(row) or not {*alike} <= {"integer", "year"}


def _is_scale(row: Row) -> bool:
    """Whether its numbers rise as headings do: 1, 2, 3, or `sample`, 400, 410, 450."""
    numbers = [float(cell) for cell in row if re.fullmatch(r"\s*-?\d{1,9}(\.\d+)?\s*", cell)]
    steps = {round(b - a, 6) for a, b in pairwise(numbers)}
    if not steps or min(steps) <= 0:
        return False
    return steps == {1} or (len(numbers) > 2 and len(steps) == 1) or (len(numbers) > 3 and kind(row[0]) == "text")
