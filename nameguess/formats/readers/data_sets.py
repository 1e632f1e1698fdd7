"""The data sets of SAS, Stata and SPSS. Their variable labels are comments."""

import math
import re
import warnings
from pathlib import Path
from typing import Any

from nameguess.errors import first_line, needs_extra
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import UnreadableError
from nameguess.schema.table import SAMPLE_ROWS, Column, Table, cell_text

_KINDS = {
    ".sas7bdat": ("read_sas7bdat", "SAS"),
    ".xpt": ("read_xport", "SAS transport"),
    ".dta": ("read_dta", "Stata"),
    ".sav": ("read_sav", "SPSS"),
    ".zsav": ("read_sav", "SPSS"),
    ".por": ("read_por", "SPSS portable"),
}


def read_data_set(name: str, path: Path, options: ReadOptions) -> Table:
    with needs_extra("stats"):
        import pyreadstat

    reader, kind = _KINDS[path.suffix.lower()]
    arguments: dict[str, Any] = {"row_limit": SAMPLE_ROWS, "metadataonly": not options.sample, "output_format": "dict"}
    if options.encoding and reader != "read_por":
        arguments["encoding"] = options.encoding
    try:
        with warnings.catch_warnings(action="ignore"):
            cells, meta = getattr(pyreadstat, reader)(str(path), **arguments)
    except Exception as error:  # besides its own two, pyreadstat lets out errors of dates and of Unicode
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise UnreadableError("its text is not in the encoding that was taken: give it with --encoding") from error
        raise UnreadableError(f"this is not a whole {kind} file ({first_line(error)})") from error
    columns = (
        Column(own or "", tuple(map(_text, cells.get(own, ()))), _type(meta, own), label or "")
        for own, label in zip(meta.column_names, meta.column_labels, strict=True)
    )
    return Table(name, tuple(columns), comment=meta.file_label or "")


def _type(meta: Any, name: str) -> str:
    """How it is stored, which for a date is a number: the format then tells more."""
    stored, shown = meta.readstat_variable_types.get(name, ""), meta.original_variable_types.get(name) or ""
    if re.match(r"(?i)datetime|[eb]8601dt|%-?tc|ymdhms", shown):
        return "timestamp"
    return "date" if re.match(r"(?i)[aejs]?date|yymmdd|mmddyy|ddmmyy|[eb]8601da|%-?t?d", shown) else str(stored)


def _text(cell: Any) -> str:
    return cell_text(("" if math.isnan(cell) else f"{cell:.15g}") if isinstance(cell, float) else cell)
