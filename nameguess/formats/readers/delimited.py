"""CSV and TSV, whatever separates the cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from nameguess.formats.readers.cells import filled, has_text
from nameguess.formats.readers.grid import GRID_ROWS, grid_tables
from nameguess.formats.readers.header import HEAD_ROWS, find_header
from nameguess.formats.readers.limits import check_width
from nameguess.formats.readers.text import HEAD_BYTES, Head, UnreadableError
from nameguess.schema.table import Table

SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n')
_R_TABLE = re.compile(r'"[^"\n]*"( "[^"\n]*")+\r?\n')


@dataclass(frozen=True)
class _Reading:
    """The head of a file as one separator splits it."""

    separator: str
    rows: list[list[str]]
    header_index: int

    def fit(self) -> tuple[float, ...]:
        """How table-like this reading is. The first number is zero if nothing speaks for the separator."""
        header, *below = (row for row in self.rows[self.header_index :] if has_text(row))
        titles = sum(1 for row in self.rows[: self.header_index] if has_text(row))
        if len(header) == 1:
            return (0,)
        if below:
            agreement = sum(1 if len(row) == len(header) else 0.6 * (len(row) > 1) for row in below) / len(below)
        else:
            agreement = 0.5 if not titles or not has_text(self.rows[self.header_index - 1]) else 0
        inside_names = any(cell.startswith(" ") or cell.count('"') % 2 for cell in header[1:])
        return (agreement if agreement >= 0.5 else 0, -titles, not inside_names, filled(header))


def read_delimited(name: str, head: Head, usual: str = ",", header: range | None = None) -> list[Table]:
    reading = _best_reading(head, usual)
    if any("\0" in cell for cell in reading.rows[reading.header_index]):
        raise UnreadableError("the header holds NUL bytes: the file is corrupt, or needs --encoding")
    is_all = len(reading.rows) < HEAD_ROWS
    return grid_tables(
        name, reading.rows if is_all else _rows(_without_hint(head), reading.separator, GRID_ROWS), header
    )


def all_rows(text: str) -> Iterator[list[str]]:
    """Every row of a whole file, titles included."""
    return _parse(text, separator_of(text))


def separator_of(text: str) -> str:
    return _best_reading(Head(text[:HEAD_BYTES], whole=len(text) <= HEAD_BYTES), ",").separator


def _best_reading(head: Head, usual: str) -> _Reading:
    """The reading that fits best; the extension's usual separator wins ties, and reads one-column files."""
    separators = [usual, *(s for s in SEPARATORS if s != usual and s in head.text)]
    if hint := _EXCEL_HINT.match(head.text):
        head, separators = _without_hint(head), [hint[1]]
    elif _R_TABLE.match(head.text):
        separators = [" "]
    readings, problems = [], []
    for separator in separators:
        try:
            readings.append(_read(head, separator))
        except UnreadableError as problem:
            problems.append(problem)
    if not readings:
        raise problems[0]
    if len(readings) == 1:
        return readings[0]
    best = max(readings, key=_Reading.fit)
    return best if best.fit()[0] else readings[0]


def _without_hint(head: Head) -> Head:
    hint = _EXCEL_HINT.match(head.text)
    return Head(head.text[hint.end() :], head.whole) if hint else head


def _read(head: Head, separator: str) -> _Reading:
    rows = _rows(head, separator, HEAD_ROWS)
    if (header_index := find_header(rows)) is None:
        raise UnreadableError("the file is empty" if head.whole else f"no header ends within {HEAD_BYTES >> 20} MB")
    return _Reading(separator, rows, header_index)


def _rows(head: Head, separator: str, count: int) -> list[list[str]]:
    """The first whole rows, of which `count` are not blank."""
    rows: list[list[str]] = []
    used = 0
    try:
        for row in _parse(head.text.replace("\r\r\n", "\r\n"), separator):
            check_width(len(row))
            if has_text(row) or len(rows) < GRID_ROWS or has_text(rows[-1]):  # far down, one blank row stands for many
                rows.append(row)
            if (used := used + has_text(row)) == count:
                return rows
    except UnreadableError:
        if not used:  # a bad row further down only ends the sample
            raise
        return rows
    return rows if head.whole else rows[:-1]


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    spaced = bool(re.match(rf'[^\r\n]*[^"\r\n]"{re.escape(separator)} +"[^"]', text[:10_000]))  # "id", "name"
    lines, line = io.StringIO(text, newline=""), 1
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "a quote is not closed where its cell ends"
        raise UnreadableError(f"line {line}: {cause}") from error
