"""Which sheets of a workbook hold tables."""

import datetime
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError
from nameguess.formats.readers.cells import Row, filled
from nameguess.formats.readers.grid import grid_tables
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import UnreadableError
from nameguess.schema.table import Table

_COVER_TITLE = re.compile(
    r"(?i)(cover|title)( ?(page|sheet))?|notes?|read ?me|about|info(rmation)?|instructions|contents|封面|目录|\w*说明"
)


def sheet_tables(
    name: str, path: Path, sheets: Mapping[str, Sequence[Row]], options: ReadOptions, on_error: ErrorHandler
) -> list[Table]:
    """The tables of all sheets. A cover or a page of notes counts only if there is nothing else."""
    if not sheets:
        raise UnreadableError("the workbook is empty")
    tables: list[Table] = []
    titles = [title for title, rows in sheets.items() if not _is_cover(title, rows)] or list(sheets)
    for title in titles:
        try:
            tables += grid_tables(name if len(titles) == 1 else f"{name}.{title}", sheets[title], options.header_rows)
        except UnreadableError as error:
            if len(titles) == 1 or options.wants_table(f"{name}.{title}"):
                on_error(NameguessError(f"{path}, sheet {title}: {error}"))
    return tables


def _is_cover(title: str, rows: Sequence[Row]) -> bool:
    """Lines of text, or pairs such as `Author:`, `Ann`."""
    lines = [[cell.strip() for cell in row if cell.strip()] for row in rows if filled(row)]
    if wide := [line for line in lines if len(line) > 1]:
        return all(len(line) == 2 and line[0].endswith((":", "：")) for line in wide[:3])
    if lines and _COVER_TITLE.fullmatch(title.strip()):
        return not re.fullmatch(r"\w+_\w+|[a-z]\w*", lines[0][0], re.ASCII)  # unless it is written as column names are
    return all(len(text.split()) > 2 for (text,) in lines)


def shown(cell: object) -> str:
    """A cell's value as text."""
    match cell:
        case None:
            return ""
        case str():
            return cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"
        case datetime.datetime():
            return str(cell).removesuffix(" 00:00:00")
    return str(cell)
