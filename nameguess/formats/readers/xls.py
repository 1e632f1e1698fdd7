"""Excel's workbooks from before 2007."""

import io
from pathlib import Path
from typing import Any

from nameguess.errors import first_line, needs_extra
from nameguess.formats.readers.grid import GRID_ROWS
from nameguess.formats.readers.sheets import shown
from nameguess.formats.readers.text import UnreadableError


def read_old_sheets(path: Path, encoding: str | None = None, whole: bool = False) -> dict[str, list[list[str]]]:
    """The first rows, or all, of each sheet that has any. xlrd parses a whole sheet at a time: 65,536 rows at most."""
    with needs_extra("stats"):
        import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_958_466:  # the year 10000
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return {xlrd.XL_CELL_BOOLEAN: bool(cell.value), xlrd.XL_CELL_ERROR: None}.get(cell.ctype, cell.value)

    sheets = {}
    try:
        with xlrd.open_workbook(path, io.StringIO(), encoding_override=encoding, on_demand=True) as book:
            for number, title in enumerate(book.sheet_names()):
                sheet = book.sheet_by_index(number)
                count = sheet.nrows if whole else min(sheet.nrows, GRID_ROWS)
                rows = [[shown(value(cell)) for cell in sheet.row(i)] for i in range(count)]
                book.unload_sheet(number)
                if used := [next(i for i, cell in enumerate(row) if cell) for row in rows if any(row)]:
                    sheets[title] = [row[min(used) if len(used) > 1 else 0 :] for row in rows]
    except Exception as error:  # xlrd lets every kind out of a damaged file
        cause = f"this is not a whole Excel workbook, or it is password-protected ({first_line(error)})"
        raise UnreadableError(cause) from error
    return sheets
