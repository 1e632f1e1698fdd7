"""The review sheet as a CSV file or an Excel workbook."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from nameguess.errors import NameguessError
from nameguess.formats.sheet import FIELDS, QUESTION_FIELDS, QUESTIONS, SheetRow, as_text, sheet_rows
from nameguess.schema.expansion import SURE, ExpandedTable

_EXCEL_ROWS = 1_048_575
_WIDTHS = {"table": 22, "column": 28, "label": 36, "alternatives": 60, "suggested": 28, "location": 40}
_WIDTHS |= {"type": 16, "comment": 40, "description": 40, "guesses": 50, "examples": 90, "carried": 28}


def csv_sheet(tables: Sequence[ExpandedTable]) -> str:
    file = io.StringIO()
    rows = ([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in sheet_rows(tables))
    csv.writer(file).writerows([FIELDS, *rows])
    text = file.getvalue()
    return "\ufeff" + text if re.search(r"[^ -~\r\n\t]", text) else text  # Excel needs the mark to read UTF-8


def xlsx_sheet(tables: Sequence[ExpandedTable], questions: Sequence[SheetRow] = ()) -> bytes:
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_col_to_name

    rows, file = sheet_rows(tables), io.BytesIO()
    if len(rows) > _EXCEL_ROWS:
        raise NameguessError(f"{len(rows):,} columns do not fit in an Excel sheet: use --format csv")
    with Workbook(file, {"in_memory": True}) as book:
        sheet = _add_sheet(book, "Review", FIELDS, rows)
        if questions:
            _add_sheet(book, QUESTIONS, QUESTION_FIELDS, questions).freeze_panes(1, 1)
        label, approved, confidence = map(FIELDS.index, ("label", "approved", "confidence"))
        last = max(len(rows), 1)
        sheet.freeze_panes(1, label)
        sheet.autofilter(0, 0, last, len(FIELDS) - 1)
        sheet.data_validation(
            1, approved, last, approved, {"validate": "list", "source": ["yes", "no"], "show_error": False}
        )
        doubtful = {"type": "formula", "criteria": f"=${xl_col_to_name(confidence)}2<{SURE}"}
        sheet.conditional_format(1, label, last, label, doubtful | {"format": book.add_format({"bg_color": "#FFF2CC"})})
    return file.getvalue()


def _add_sheet(book: Any, title: str, fields: Sequence[str], rows: Sequence[SheetRow]) -> Any:
    sheet = book.add_worksheet(title)
    text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True, "bottom": 1})
    for i, field in enumerate(fields):
        sheet.set_column(i, i, _WIDTHS.get(field, 13), text if field in _WIDTHS else None)
        sheet.write_string(0, i, field, bold)
    for number, row in enumerate(rows, 1):
        for i, cell in enumerate(row):
            if cell not in (None, ""):
                (sheet.write_string if isinstance(cell, str) else sheet.write_number)(number, i, cell)
    return sheet
