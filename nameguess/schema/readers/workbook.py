"""Excel workbooks. openpyxl parses them, but is kept from reading more than the rows that are asked for."""

import datetime
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from nameguess.errors import first_line
from nameguess.schema.readers.grid import HEAD_ROWS, find_header, grid_table
from nameguess.schema.readers.text import UnreadableError
from nameguess.schema.table import Table

UNPACKED_BYTES = 256 << 20
"""How much of any one part of a workbook may be unpacked on the way to the wanted rows."""


def read_workbook(name: str, path: Path) -> list[Table]:
    """One table for each sheet that is not empty."""
    sheets = read_sheets(path, HEAD_ROWS)
    tables = []
    for title, rows in sheets.items():
        if (header_index := find_header(rows)) is not None:
            tables.append(grid_table(name if len(sheets) == 1 else f"{name}.{title}", rows, header_index))
    if not tables:
        raise UnreadableError("the workbook is empty")
    return tables


def read_sheets(path: Path, max_rows: int | None = None) -> dict[str, list[list[str]]]:
    """The cells of each sheet that has any, as text, down to the last of `max_rows` rows that are not blank."""
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            reader = _Reader(file, read_only=True, data_only=True, keep_links=False)
            reader.archive = _Archive(file)
            reader.read()
            return {sheet.title: rows for sheet in reader.sheets if (rows := _rows(sheet, max_rows))}
    except UnreadableError:
        raise
    except Exception as error:  # openpyxl lets every kind out of a damaged file
        raise UnreadableError(f"this is not a whole xlsx workbook ({first_line(error)})") from error


def _rows(sheet: ReadOnlyWorksheet, max_rows: int | None) -> list[list[str]]:
    rows: list[list[str]] = []
    used = []
    for cells in sheet.iter_rows(values_only=True):
        row = [_text(cell) for cell in cells]
        rows.append(row if any(row) else [])
        if any(row):
            used.append(row)
            if len(used) == max_rows:
                break
    if not used:
        return []
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in used) if len(used) > 1 else 0
    width = max(map(len, used))
    return [row and (row + [""] * (width - len(row)))[margin:] for row in rows]


def _text(cell: object) -> str:
    match cell:
        case None:
            return ""
        case str():
            return str(unescape(cell)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"
        case datetime.datetime():
            return str(cell).removesuffix(" 00:00:00")
    return str(cell)


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            self.shared_strings = _Strings(self.archive.open(part.PartName[1:]))

    def read_worksheets(self) -> None:
        self.sheets = [
            _Sheet(self.wb, sheet.name, link.target, self.shared_strings)
            for sheet, link in self.parser.find_sheets()
            if link.Type.endswith("/worksheet")
        ]
        self.parser.assign_names = lambda: None  # print areas and named ranges are of no use here


class _Sheet(ReadOnlyWorksheet):
    def _get_size(self) -> None:
        """Skip the declared size: it is often wrong, and where it is missing openpyxl parses the whole sheet."""


class _Strings:
    """The workbook's shared strings, parsed only as far as they are asked for."""

    def __init__(self, source: IO[bytes]) -> None:
        self._known: list[str] = []
        self._rest = self._parse(source)

    def __getitem__(self, index: int) -> str:
        while index >= len(self._known):
            self._known.append(next(self._rest))
        return self._known[index]

    @staticmethod
    def _parse(source: IO[bytes]) -> Iterator[str]:
        item, run, text = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "r", "t"))
        for _, node in iterparse(source):
            if node.tag == item:
                yield "".join(part.findtext(text) or "" for part in (node, *node.findall(run)))
                node.clear()


class _Archive(ZipFile):
    def open(self, *arguments: Any, **options: Any) -> IO[bytes]:
        return io.BufferedReader(_Limited(super().open(*arguments, **options)))


class _Limited(io.RawIOBase):
    def __init__(self, part: IO[bytes]) -> None:
        self._part = part

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._part.tell() > UNPACKED_BYTES:
            raise UnreadableError(f"over {UNPACKED_BYTES >> 20} MB would have to be unpacked: save the sheets as CSV")
        data = self._part.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
