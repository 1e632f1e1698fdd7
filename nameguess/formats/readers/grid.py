"""The tables in the first rows of a CSV file or a sheet."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from nameguess.formats.readers.cells import (
    Row,
    cell_at,
    count_values,
    extent,
    filled,
    has_text,
    is_data,
    names_over_values,
)
from nameguess.formats.readers.header import find_header, header_span, named_table, names_in
from nameguess.formats.readers.text import UnreadableError, warn
from nameguess.schema.table import SAMPLE_ROWS, Table

GRID_ROWS = 1000
"""How many rows are searched for further tables, not counting blank ones."""


class NoHeaderError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(
            "it seems to have no header, as its first row looks like data: if a row does hold the names, "
            "give its number, as in --header 1"
        )


def grid_tables(name: str, rows: Sequence[Row], header: range | None = None) -> list[Table]:
    """Each table, the second being `name.2`. If the indices of the `header` are given, there is only one."""
    if header:
        if not any(map(has_text, levels := rows[header.start : header.stop])):
            raise UnreadableError(f"row {header.stop} is empty or past the file's head: give another --header")
        return [named_table(name, names_in(levels, join=True), rows[header.stop :])]
    tables: dict[tuple[str, ...], Table] = {}
    refusal = None
    for region in (region for band in _stacked(rows) for region in _side_by_side(band)):
        try:
            table = _table(f"{name}.{len(tables) + 1}" if tables else name, region)
            tables.setdefault(tuple(table.names), table)  # a report repeats its header on each page
        except NoHeaderError as error:  # beside a table, these are notes
            refusal = error
    if refusal and not tables:
        raise refusal
    return list(tables.values())


def _table(name: str, rows: Sequence[Row]) -> Table:
    span = header_span(rows, find_header(rows) or 0)
    body = [row for row in rows[span.stop : span.stop + 3 * SAMPLE_ROWS] if has_text(row)]
    if len(span) == 1 and is_data(rows[span.start], body):
        raise NoHeaderError
    skipped = [row for row in rows[: span.start] if filled(row) > 1 and not _is_notes([row])]
    if len(skipped) > 1:
        warn(f"{len(skipped)} rows of several cells above the header of {name} are skipped: --header names another row")
    if len(body) > 2 and not count_values(body[0]) and names_over_values(body[0], body[1:]) > 1:
        body = body[1:]
        warn(f"the row under the header of {name} holds no data, and is left out: --header 1-2 would join rows 1 and 2")
    return named_table(name, names_in(rows[span.start : span.stop]), body)


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Cut at each blank row that has a table above it, and another header under it."""
    starts = [i for i, row in enumerate(rows) if has_text(row) and (not i or not has_text(rows[i - 1]))]
    top, last = 0, list[Row]()
    for start, end in pairwise([*starts, len(rows)]):
        block = [row for row in rows[start:end] if has_text(row)]
        if last and _starts_table(block, last):
            yield rows[top:start]
            top = start
        if len(block) > 1 and filled(block[-1]) > 1 and filled(block[-2]) > 1 and not _is_notes(block):
            last = block
    if starts:
        yield rows[top:]


def _starts_table(block: Sequence[Row], last: Sequence[Row]) -> bool:
    at = find_header(block) or 0
    header, below, above = block[at], block[at + 1 : at + 1 + SAMPLE_ROWS], last[1:][-SAMPLE_ROWS:]
    if (
        not below
        or ":" in header[0]
        or filled(header) < 2
        or count_values(header)
        or filled(header) < max(map(filled, below)) - 1
    ):
        return False
    other_shape = max(map(extent, block)) != max(map(extent, last)) and len(set(map(extent, block[at:]))) == 1
    return bool(names_over_values(header, below) or names_over_values(header, above) or other_shape)


def _is_notes(block: Sequence[Row]) -> bool:
    """Pairs such as `Author:`, `Ann`."""
    return any(cell_at(row, 0).endswith((":", "：")) or row[0].startswith("#") for row in block[-2:])


def _side_by_side(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """Cut at the empty columns, if each part is a table of other rows. Otherwise they only space one table out."""
    used = {i for row in rows for i, cell in enumerate(row) if cell and not cell.isspace()}
    runs = [[*run] for wanted, run in groupby(range(max(used) + 1), used.__contains__) if wanted]
    if len(runs) == 1 or min(map(len, runs)) == 1:
        return [rows]
    parts: list[Sequence[Row]] = [[row[run[0] : run[-1] + 1] for row in rows] for run in runs]
    heights = [[n for n, row in enumerate(part) if filled(row) > 1] for part in parts]
    solid = all(len(own) > 1 and own[-1] - own[0] == len(own) - 1 for own in heights)
    return parts if solid and any(own != heights[0] for own in heights) else [rows]
