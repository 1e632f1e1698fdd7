"""A team's own labels: a glossary or dictionary, or a review sheet that was saved again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import starmap
from os import PathLike
from pathlib import Path

from nameguess.formats.dictionary import Record, Sheets, dictionary_rows
from nameguess.formats.headings import Fields, parse_fields
from nameguess.formats.readers.cells import has_text
from nameguess.formats.readers.delimited import all_rows
from nameguess.formats.readers.header import HEAD_ROWS
from nameguess.formats.readers.limits import check_name
from nameguess.formats.readers.text import UnreadableError, decode, naming_errors, read_whole
from nameguess.formats.selection import REJECTED
from nameguess.formats.sheet import QUESTIONS, from_text, is_edited, read_confidence, rejected_before, reviewed_labels
from nameguess.schema.expansion import Expansion

MAX_LINES = 2_000_000
MODEL = "model:"
"""What stands before the name of a model that gave an answer."""
UNTESTED = 0.7
"""The confidence in a model's answer that comes without one."""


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
    description: str = ""
    """A sentence about the column. An entry that has one has no label."""
    in_workbook: bool = field(default=False, compare=False)
    """Whether it answers one of a review workbook's questions. A new workbook carries those on."""

    @property
    def is_guess(self) -> bool:
        return self.by[: len(MODEL)].casefold() == MODEL

    @classmethod
    def from_row(cls, number: int, row: Mapping[str, str]) -> "Entry":
        column, label, table, by = (row.get(name, "").strip() for name in ("column", "label", "table", "by"))
        entry = cls(column, label, table, rejected=row.get("verdict", "").strip().casefold() == REJECTED, by=by)
        if not entry.is_guess:
            return entry
        try:
            return replace(entry, confidence=read_confidence(row) if row.get("confidence", "").strip() else UNTESTED)
        except UnreadableError as error:
            raise UnreadableError(f"row {number}: {error}") from error


def read_glossary(path: str | PathLike[str], encoding: str | None = None, fields: Fields = None) -> list[Entry]:
    """The entries of a glossary or a dictionary, or the verdicts and answers in a review sheet."""
    with naming_errors(path):
        return entries_in(_sheets(Path(path), encoding), fields)


def entries_in(sheets: Sheets, fields: Fields = None) -> list[Entry]:
    """`fields` says which heading has which role, where that is not to be recognised."""
    if review := _review_rows(sheets):
        answers = entries_in(questions) if (questions := _questions(sheets)) else []
        entries = [*(replace(entry, in_workbook=True) for entry in answers), *_verdicts(*review)]
    else:
        rows = dictionary_rows(sheets, parse_fields(fields))
        entries = [*starmap(Entry.from_row, rows)]
        entries += [
            Entry(r["column"], "", r["table"], description=r["description"]) for _, r in rows if r["description"]
        ]
    return [entry for entry in entries if check_name(entry.column) and (check_name(entry.label) or entry.description)]


def read_sheet(path: str | PathLike[str], encoding: str | None = None) -> list[Expansion]:
    """Every column of a review sheet. Those with a verdict have the source `review` or `rejected`."""
    with naming_errors(path):
        if not (review := _review_rows(_sheets(Path(path), encoding))):
            raise UnreadableError(
                "a review sheet needs the column 'suggested': make one with nameguess expand --format xlsx, "
                "or give this file as --glossary"
            )
        return _sheet_labels(*review)


def is_sheet(fields: list[str]) -> bool:
    return "suggested" in fields or {"confidence", "approved"} <= set(fields)


def holds_verdicts(path: Path) -> bool:
    """Whether a file is a review sheet that someone has worked on."""
    try:
        sheets = _sheets(path, None)
    except UnreadableError:
        return False
    try:
        fields, rows = _review_rows(sheets) or ([], [])
        if "suggested" not in fields or not _sheet_labels(fields, rows):
            return False
        return any(is_edited(row) for _, row in rows) or _has_new_answers(sheets)
    except UnreadableError:  # only an edit damages a sheet
        return True


def holds_new_answers(path: str | PathLike[str], encoding: str | None = None) -> bool:
    """Whether someone has worked on a workbook's questions, so that its labels no longer follow from its answers."""
    with naming_errors(path):
        return _has_new_answers(_sheets(Path(path), encoding))


def _has_new_answers(sheets: Sheets) -> bool:
    rows = dictionary_rows(questions, {}) if (questions := _questions(sheets)) else []
    return any((row["label"] or row["description"]) != row.get("carried", "").strip() for _, row in rows)


def _questions(sheets: Sheets) -> Sheets:
    """A review workbook's sheet of questions, if it has one."""
    questions = {QUESTIONS: sheets[QUESTIONS]} if QUESTIONS in sheets else {}
    return {} if _review_rows(questions) else questions


def _verdicts(fields: list[str], rows: list[Record]) -> Iterator[Entry]:
    """A label that is rejected wherever the sheet has it is rejected for the tables to come, too."""
    labels, earlier = _sheet_labels(fields, rows), [*starmap(rejected_before, rows)]
    columns = Counter(e.column for e in labels)
    rejections = Counter((e.column, label) for e, some in zip(labels, earlier, strict=True) for label in {*some})
    standing = {(e.column, e.label) for e in labels if e.source != REJECTED}
    for e, some in zip(labels, earlier, strict=True):
        for label in some:
            yield Entry(e.column, label, e.table * (rejections[e.column, label] < columns[e.column]), rejected=True)
        if e.description:
            yield Entry(e.column, "", e.table, e.location, description=e.description)
        if e.source == "review":
            yield Entry(e.column, e.label, e.table, e.location)
        elif e.source == REJECTED:
            yield Entry(e.column, e.label, e.table if (e.column, e.label) in standing else "", rejected=True)


def _sheet_labels(fields: list[str], rows: Iterable[Record]) -> list[Expansion]:
    if missing := [name for name in ("suggested", "location") if name not in fields]:
        raise UnreadableError(
            f"a review sheet needs the column {missing[0]!r}: make one with nameguess expand --format xlsx"
        )
    return reviewed_labels(rows)


def _review_rows(sheets: Sheets) -> tuple[list[str], list[Record]] | None:
    """A review sheet's header, in any order and letter case, and the numbered rows under it."""
    for grid in sheets.values():
        for start, fields in enumerate(map(header_fields, grid[:HEAD_ROWS]), 1):
            if "column" in fields and "label" in fields and is_sheet(fields):
                rows = enumerate(grid[start:], start + 1)
                return fields, [(n, by_field(n, fields, cells)) for n, cells in rows if has_text(cells)]
    return None


def header_fields(row: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in row]


def by_field(number: int, fields: list[str], cells: list[str]) -> dict[str, str]:
    if has_text(cells[len(fields) :]):
        raise UnreadableError(f"row {number} has more cells than the header: put quotes around a label with a comma")
    row = dict(zip(fields, cells + [""] * len(fields), strict=False))
    return row | {"label": row["label"].replace("\xa0", " ").replace("\0", "")}


def _sheets(path: Path, encoding: str | None) -> Sheets:
    data = read_whole(path)
    if data.startswith(b"PK\3\4"):
        from nameguess.formats.readers.workbook import read_sheets

        return read_sheets(path)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        from nameguess.formats.readers.xls import read_old_sheets

        return read_old_sheets(path, encoding, whole=True)
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise UnreadableError(f"it has over {MAX_LINES:,} lines, which is the limit")
    return {"": [[*map(from_text, row)] for row in all_rows(decode(data, encoding))]}
