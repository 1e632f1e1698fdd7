"""A team's own labels: a plain glossary, or a review sheet that was saved again."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from nameguess.schema.expansion import Expansion
from nameguess.schema.readers.delimited import all_rows
from nameguess.schema.readers.grid import HEAD_ROWS, has_text
from nameguess.schema.readers.text import UnreadableError, decode, naming_errors
from nameguess.schema.sheet import from_text, reviewed_labels

_Rows = list[tuple[int, dict[str, str]]]


@dataclass(frozen=True, slots=True)
class Entry:
    column: str
    """A whole name or one short form."""
    label: str
    table: str = ""
    """The only table that the entry is about, if any."""
    location: tuple[str, ...] = ()
    """The very column that was reviewed, for an entry from a review sheet."""


def read_glossary(path: str | PathLike[str], encoding: str | None = None) -> list[Entry]:
    """The entries of a `column,label[,table]` file, or the rows of a review sheet that were edited or approved."""
    with naming_errors(path):
        rows = _read_rows(Path(path), encoding)
        if rows and ("suggested" in rows[0][1] or {"confidence", "approved"} <= rows[0][1].keys()):
            reviewed = (e for e in _sheet_labels(rows) if e.source == "review" and e.label)
            return [Entry(e.column, e.label, e.table, e.location) for e in reviewed]
    entries = (Entry(row["column"].strip(), row["label"].strip(), row.get("table", "").strip()) for _, row in rows)
    return [entry for entry in entries if entry.column and entry.label]


def read_sheet(path: str | PathLike[str], encoding: str | None = None) -> list[Expansion]:
    """Every column of a review sheet. Reviewed ones have the source `review`, and rejected ones an empty label."""
    with naming_errors(path):
        return _sheet_labels(_read_rows(Path(path), encoding))


def _sheet_labels(rows: _Rows) -> list[Expansion]:
    if rows and (missing := [field for field in ("suggested", "location") if field not in rows[0][1]]):
        raise UnreadableError(
            f"a review sheet needs the column {missing[0]!r}: make one with nameguess expand --format xlsx"
        )
    return reviewed_labels(rows)


def _read_rows(path: Path, encoding: str | None) -> _Rows:
    """The numbered rows under the first header that has `column` and `label`, in any order and letter case."""
    for grid in _grids(path, encoding):
        for start, row in enumerate(grid[:HEAD_ROWS], 1):
            fields = [cell.strip().casefold() for cell in row]
            if "column" in fields and "label" in fields:
                numbered = enumerate(grid[start:], start + 1)
                return [(n, _by_field(n, fields, cells)) for n, cells in numbered if has_text(cells)]
    raise UnreadableError("its header must have the fields column and label")


def _by_field(number: int, fields: list[str], cells: list[str]) -> dict[str, str]:
    if has_text(cells[len(fields) :]):
        raise UnreadableError(f"row {number} has more cells than the header: put quotes around a label with a comma")
    row = dict(zip(fields, cells + [""] * len(fields), strict=False))
    return row | {"label": row["label"].replace("\xa0", " ").replace("\0", "")}


def _grids(path: Path, encoding: str | None) -> Iterator[list[list[str]]]:
    data = path.read_bytes()
    if data.startswith(b"PK\3\4"):
        from nameguess.schema.readers.workbook import read_sheets

        yield from read_sheets(path).values()
    else:
        yield [[from_text(cell) for cell in row] for row in all_rows(decode(data, encoding))]
