"""A team's own labels: a plain glossary, or a review sheet that was saved again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, starmap
from os import PathLike
from pathlib import Path

from nameguess.formats.readers.cells import has_text
from nameguess.formats.readers.delimited import all_rows
from nameguess.formats.readers.header import HEAD_ROWS
from nameguess.formats.readers.limits import check_name
from nameguess.formats.readers.text import UnreadableError, decode, naming_errors, read_whole
from nameguess.formats.selection import REJECTED
from nameguess.formats.sheet import from_text, is_edited, read_confidence, rejected_before, reviewed_labels
from nameguess.schema.expansion import Expansion

MAX_LINES = 2_000_000
MODEL = "model:"
"""What stands before the name of a model that gave an answer."""
UNTESTED = 0.7
"""The confidence in a model's answer that comes without one."""

_Rows = Iterator[tuple[int, dict[str, str]]]


@dataclass(frozen=True, slots=True)
class Entry:
    column: str
    """A whole name or one short form."""
    label: str
    table: str = ""
    """The only table that the entry is about, if any."""
    location: tuple[str, ...] = ()
    """The very column that was reviewed, for an entry from a review sheet."""
    rejected: bool = False
    """Whether a reviewer said that `label` is wrong. Such an entry neither wins nor teaches."""
    by: str = ""
    """A person's name, or `model:` and a model's."""
    confidence: float = 1.0
    """For a model's answer, the probability that it is right, before it is weighed against our own guess."""

    @property
    def is_guess(self) -> bool:
        return self.by[: len(MODEL)].casefold() == MODEL

    @classmethod
    def from_row(cls, number: int, row: Mapping[str, str]) -> "Entry":
        column, label, table, by = (row.get(field, "").strip() for field in ("column", "label", "table", "by"))
        entry = cls(column, label, table, rejected=row.get("verdict", "").strip().casefold() == REJECTED, by=by)
        if not entry.is_guess:
            return entry
        try:
            return replace(entry, confidence=read_confidence(row) if row.get("confidence", "").strip() else UNTESTED)
        except UnreadableError as error:
            raise UnreadableError(f"row {number}: {error}") from error


def read_glossary(path: str | PathLike[str], encoding: str | None = None) -> list[Entry]:
    """The entries of a `column,label[,table]` file, or the verdicts in a review sheet."""
    with naming_errors(path):
        fields, rows = _read_rows(Path(path), encoding)
        entries = _verdicts(fields, [*rows]) if is_sheet(fields) else starmap(Entry.from_row, rows)
        return [entry for entry in entries if check_name(entry.column) and check_name(entry.label)]


def read_sheet(path: str | PathLike[str], encoding: str | None = None) -> list[Expansion]:
    """Every column of a review sheet. Those with a verdict have the source `review` or `rejected`."""
    with naming_errors(path):
        return _sheet_labels(*_read_rows(Path(path), encoding))


def is_sheet(fields: list[str]) -> bool:
    return "suggested" in fields or {"confidence", "approved"} <= set(fields)


def holds_verdicts(path: Path) -> bool:
    """Whether a file is a review sheet that someone has worked on."""
    try:
        fields, rows = _read_rows(path, None)
    except UnreadableError:
        return False
    try:
        numbered = [*rows] if "suggested" in fields else []
        return bool(numbered and _sheet_labels(fields, numbered)) and any(is_edited(row) for _, row in numbered)
    except UnreadableError:  # only an edit damages a sheet
        return True


def _verdicts(fields: list[str], rows: list[tuple[int, dict[str, str]]]) -> Iterator[Entry]:
    """A label that is rejected wherever the sheet has it is rejected for the tables to come, too."""
    labels, earlier = _sheet_labels(fields, rows), [*starmap(rejected_before, rows)]
    columns = Counter(e.column for e in labels)
    rejections = Counter((e.column, label) for e, some in zip(labels, earlier, strict=True) for label in {*some})
    standing = {(e.column, e.label) for e in labels if e.source != REJECTED}
    for e, some in zip(labels, earlier, strict=True):
        for label in some:
            yield Entry(e.column, label, e.table * (rejections[e.column, label] < columns[e.column]), rejected=True)
        if e.source == "review":
            yield Entry(e.column, e.label, e.table, e.location)
        elif e.source == REJECTED:
            yield Entry(e.column, e.label, e.table if (e.column, e.label) in standing else "", rejected=True)


def _sheet_labels(fields: list[str], rows: Iterable[tuple[int, dict[str, str]]]) -> list[Expansion]:
    if missing := [field for field in ("suggested", "location") if field not in fields]:
        raise UnreadableError(
            f"a review sheet needs the column {missing[0]!r}: make one with nameguess expand --format xlsx"
        )
    return reviewed_labels(rows)


def _read_rows(path: Path, encoding: str | None) -> tuple[list[str], _Rows]:
    """The first header that has `column` and `label`, in any order and letter case, and the numbered rows under it."""
    for grid in _grids(path, encoding):
        numbered = enumerate(grid, 1)
        for _, row in islice(numbered, HEAD_ROWS):
            fields = header_fields(row)
            if "column" in fields and "label" in fields:
                return fields, ((n, by_field(n, fields, cells)) for n, cells in numbered if has_text(cells))
    raise UnreadableError("its header must have the fields column and label")


def header_fields(row: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in row]


def by_field(number: int, fields: list[str], cells: list[str]) -> dict[str, str]:
    if has_text(cells[len(fields) :]):
        raise UnreadableError(f"row {number} has more cells than the header: put quotes around a label with a comma")
    row = dict(zip(fields, cells + [""] * len(fields), strict=False))
    return row | {"label": row["label"].replace("\xa0", " ").replace("\0", "")}


def _grids(path: Path, encoding: str | None) -> Iterator[Iterable[list[str]]]:
    data = read_whole(path)
    if data.startswith(b"PK\3\4"):
        from nameguess.formats.readers.workbook import read_sheets

        yield from read_sheets(path).values()
    elif max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise UnreadableError(f"it has over {MAX_LINES:,} lines, which is the limit")
    else:
        yield ([from_text(cell) for cell in row] for row in all_rows(decode(data, encoding)))
