"""The glossary that answers are saved in: one row an answer, the newest last, with who gave it."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from filelock import FileLock, Timeout

from nameguess.files import replacing, stamp_of
from nameguess.formats.dictionary import is_sentence
from nameguess.formats.glossary import Entry, by_field, header_fields, is_sheet
from nameguess.formats.headings import is_own, kind_of
from nameguess.formats.readers.cells import has_text
from nameguess.formats.readers.delimited import all_rows, separator_of
from nameguess.formats.readers.limits import check_name
from nameguess.formats.readers.text import UnreadableError, decode, encoding_of, naming_errors, read_whole
from nameguess.formats.selection import REJECTED
from nameguess.formats.sheet import as_text, from_text

FIELDS = ("column", "label", "table", "by", "verdict", "confidence")
PATIENCE = 30
"""Seconds to wait for another writer."""

_Row = tuple[list[str], Entry | None]


@dataclass
class _Contents:
    """A file's rows and its style, both of which a change keeps."""

    head: list[list[str]] = field(default_factory=lambda: [[*FIELDS]])
    """Any titles, and the header."""
    rows: list[_Row] = field(default_factory=list)
    encoding: str = "utf-8"
    separator: str = ","
    line_end: str = "\n"


class AnswersFile:
    """Several processes may share one. A change is on the disk, whole, before it returns."""

    def __init__(self, path: str | PathLike[str], encoding: str | None = None) -> None:
        self.path, self._encoding = Path(path), encoding
        self._contents = _Contents(encoding=encoding or "utf-8")
        self._stamp: tuple[int, ...] = ()
        self._seen: tuple[int, ...] = ()
        self.entries()

    @property
    def is_stale(self) -> bool:
        """Whether someone else has changed the file since `entries` was last called."""
        return stamp_of(self.path) != self._seen

    def entries(self) -> list[Entry]:
        with naming_errors(self.path):
            rows, self._seen = self._current().rows, self._stamp
        return [entry for _, entry in rows if entry]

    def change(self, add: Sequence[Entry] = (), remove: Sequence[Entry] = ()) -> None:
        target = self.path.resolve()
        with naming_errors(self.path):
            try:
                with FileLock(target.with_name(f".{target.name}.lock"), timeout=PATIENCE):
                    self._change(add, Counter(remove))
            except Timeout as error:
                raise UnreadableError(f"another program has been writing it for {PATIENCE} s: try again") from error

    def _change(self, add: Sequence[Entry], remove: Counter[Entry]) -> None:
        old, new = self._current(), [*map(_cells, add)]
        fields = header_fields(old.head[-1])
        missing = [name for name in FIELDS if name not in fields and any(cells[name] for cells in new)]
        columns = {entry.column for entry in remove}
        rows = [row for row in old.rows if not (row[1] and row[1].column in columns and _take(remove, row[1]))]
        if missing:
            rows = [(cells and cells + [""] * (len(fields + missing) - len(cells)), entry) for cells, entry in rows]
        rows += [([cells.get(name, "") for name in fields + missing], e) for cells, e in zip(new, add, strict=True)]
        contents = _Contents([*old.head[:-1], old.head[-1] + missing], rows, old.encoding, old.separator, old.line_end)
        with replacing(self.path, durable=True) as draft:
            draft.write_bytes(self._encoded(contents))
        stamp = stamp_of(self.path)
        self._contents, self._stamp, self._seen = contents, stamp, stamp if self._seen == self._stamp else self._seen

    def _encoded(self, contents: _Contents) -> bytes:
        file = io.StringIO()
        writer = csv.writer(file, delimiter=contents.separator, lineterminator=contents.line_end)
        writer.writerows([*contents.head, *(cells for cells, _ in contents.rows)])
        text = file.getvalue()
        if contents.encoding == "utf-8" and not text.isascii() and not self._encoding:
            contents.encoding = "utf-8-sig"  # Excel needs the mark
        try:
            return text.encode(contents.encoding)
        except UnicodeError as error:
            raise UnreadableError(f"{contents.encoding} cannot hold this answer: save the file as UTF-8") from error

    def _current(self) -> _Contents:
        if (stamp := stamp_of(self.path)) != self._stamp:
            self._contents, self._stamp = _read(read_whole(self.path) if stamp else b"", self._encoding), stamp
        if not stamp and (self.path.suffix.lower() == ".xlsx" or not self.path.resolve().parent.is_dir()):
            raise UnreadableError("answers are saved in a CSV file, in a folder that exists")
        return self._contents


def _read(data: bytes, encoding: str | None) -> _Contents:
    if not data.strip():
        return _Contents(encoding=encoding or "utf-8")
    text = "" if data.startswith(b"PK\3\4") else decode(data, encoding)
    grid = [*all_rows(text)] if text else []
    start = next((n for n, row in enumerate(grid, 1) if is_own(row)), 0)
    if not start or is_sheet(fields := header_fields(grid[start - 1])):
        raise UnreadableError("answers are saved in a CSV file with the fields column and label: name another file")
    rows: list[_Row] = []
    for number, cells in enumerate(grid[start:], start + 1):
        entry = Entry.from_row(number, by_field(number, fields, [*map(from_text, cells)])) if has_text(cells) else None
        rows.append((cells, entry if entry and check_name(entry.column) and check_name(entry.label) else None))
    is_described = any(entry and not entry.by and is_sentence(entry.label) for _, entry in rows)
    if is_described or any(kind_of(name) in ("description", "table") for name in fields if name != "table"):
        raise UnreadableError("this is a dictionary, which is only read: give it as --glossary, and name another file")
    line_end = "\r\n" if "\r\n" in text else "\n"
    return _Contents(grid[:start], rows, encoding or encoding_of(data)[0], separator_of(text), line_end)


def _cells(entry: Entry) -> dict[str, str]:
    verdict, confidence = REJECTED if entry.rejected else "", f"{entry.confidence:g}" if entry.is_guess else ""
    cells = entry.column, entry.label, entry.table, entry.by, verdict, confidence
    return {name: as_text(check_name(cell)) for name, cell in zip(FIELDS, cells, strict=True)}


def _take(wanted: Counter[Entry], entry: Entry) -> bool:
    wanted[entry] -= 1
    return wanted[entry] >= 0
