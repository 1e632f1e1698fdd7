"""Excel workbooks. openpyxl parses them, but is kept from reading more than the rows that are asked for.

That takes its private sheet parser, hence the tight pin. The public `load_workbook` parses all shared strings first.
python-calamine loads a whole sheet into a dense grid, so its time and memory grow with the file, and it refuses a sheet
with one stray cell far away. For the head of 100,000 rows, they took 57 and 7 times as long as this.
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import MAX_ROW, SHARED_STRINGS, SHEET_MAIN_NS

from nameguess.errors import first_line
from nameguess.formats.readers.grid import GRID_ROWS
from nameguess.formats.readers.header import HEAD_ROWS
from nameguess.formats.readers.sheets import shown
from nameguess.formats.readers.text import UnreadableError

UNPACKED_BYTES = 256 << 20
"""How much of any one part of a workbook may be unpacked on the way to the wanted rows."""

HEAD_CELLS = 200_000
"""How many cells of a sheet are searched for its header and sample, the empty but formatted ones included."""

GRID_CELLS = 20_000
"""How many are searched for further tables."""

MAX_CELLS = 20_000_000
MAX_STRINGS = 5_000_000
_HELD_TAGS = 500_000
_TOO_LARGE = "the workbook is too large ({}): save its sheets as CSV"


def read_sheets(path: Path, whole: bool = True) -> dict[str, list[list[str]]]:
    """The cells of each sheet that has any, as text: all of them, or just enough for a header and a sample."""
    try:
        # openpyxl also prints some of its complaints, which would end up among the results.
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()), path.open("rb") as file:
            reader = _Reader(file, read_only=True, data_only=True, keep_links=False)
            reader.archive = _Archive(file)
            if whole:
                _check_unpacked(sum(part.file_size for part in reader.archive.infolist()))
            reader.read()
            return {title: rows for title, part in reader.sheets if (rows := _grid(_used(reader.rows(part), whole)))}
    except UnreadableError:
        raise
    except Exception as error:  # openpyxl lets every kind out of a damaged file
        raise UnreadableError(f"this is not a whole xlsx workbook ({first_line(error)})") from error


def _used(rows: Iterator[tuple[int, list[dict[str, Any]]]], whole: bool) -> dict[int, dict[int, str]]:
    """The cells that hold text, by the numbers of their row and column."""
    used, seen = {}, 0
    for number, cells in rows:
        if not 0 < number <= MAX_ROW:
            raise ValueError(f"it has a row {number}")
        if row := {cell["column"]: text for cell in cells if (text := _text(cell["value"]))}:
            used[number] = row
        seen += 1 + len(cells)
        if not whole and (len(used) == GRID_ROWS or seen > (HEAD_CELLS if len(used) < HEAD_ROWS else GRID_CELLS)):
            break
    return used


def _grid(used: dict[int, dict[int, str]]) -> list[list[str]]:
    if not used:
        return []
    columns = range(min(map(min, used.values())) if len(used) > 1 else 1, max(map(max, used.values())) + 1)
    if len(used) * len(columns) > MAX_CELLS:
        raise UnreadableError(_TOO_LARGE.format(f"a sheet spans over {MAX_CELLS:,} cells"))
    return [[used[n].get(i, "") for i in columns] if n in used else [] for n in range(1, max(used) + 1)]


def _check_unpacked(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise UnreadableError(_TOO_LARGE.format(f"over {UNPACKED_BYTES >> 20} MB would have to be unpacked"))


def _text(cell: object) -> str:
    return shown(unescape(cell) if isinstance(cell, str) else cell)


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            self.shared_strings = _Strings(self.archive.open(part.PartName[1:]))

    def read_worksheets(self) -> None:
        found = self.parser.find_sheets()
        self.sheets = [(sheet.name, link.target) for sheet, link in found if link.Type.endswith("/worksheet")]
        self.parser.assign_names = lambda: None  # print areas and named ranges are of no use here

    def rows(self, part: str) -> Iterator[tuple[int, list[dict[str, Any]]]]:
        """Only the cells that the file holds: a worksheet would fill each gap, however large."""
        source, book = self.archive.open(part), self.wb
        dates = book.epoch, book._date_formats, book._timedelta_formats
        for row in WorkSheetParser(source, self.shared_strings, True, *dates).parse():
            source.held_tags = 0
            yield row


class _Strings:
    """The workbook's shared strings, parsed only as far as they are asked for."""

    def __init__(self, source: "_Part") -> None:
        self._known: list[str] = []
        self._rest = self._parse(source)

    def __getitem__(self, index: int) -> str:
        if index >= MAX_STRINGS:
            raise UnreadableError(_TOO_LARGE.format(f"it holds over {MAX_STRINGS:,} different texts"))
        self._known += islice(self._rest, max(index + 1 - len(self._known), 0))
        return self._known[index]

    @staticmethod
    def _parse(source: "_Part") -> Iterator[str]:
        item, run, text = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "r", "t"))
        for _, node in iterparse(source):
            if node.tag == item:
                yield "".join(part.findtext(text) or "" for part in (node, *node.findall(run)))
                node.clear()
                source.held_tags = 0


class _Archive(ZipFile):
    def open(self, *arguments: Any, **options: Any) -> Any:
        return _Part(super().open(*arguments, **options))


class _Part(io.RawIOBase):
    """A file in the archive, which stops being unpacked at the limits."""

    held_tags = 0
    """How much XML is in memory. A parser that lets go of what it has read sets this back."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._packed = packed

    def readinto(self, buffer: Any) -> int:
        _check_unpacked(self._packed.tell())
        if self.held_tags > _HELD_TAGS:
            raise UnreadableError(_TOO_LARGE.format(f"one row or list in it has over {_HELD_TAGS:,} XML tags"))
        data = self._packed.read(len(buffer))
        buffer[: len(data)] = data
        self.held_tags += data.count(b"<")
        return len(data)
