"""pandas, Polars and Arrow tables. Each library is imported only by those who hand over its tables."""

from collections.abc import Sequence
from typing import Any

from nameguess.errors import NameguessError
from nameguess.formats.readers.limits import MAX_DEPTH
from nameguess.schema.table import SAMPLE_ROWS, Column, Table, cell_text


def read_frame(frame: Any, depth: int = MAX_DEPTH) -> Table:
    if not (library := _library(frame)):
        raise NameguessError(
            f"cannot read columns from {type(frame).__name__}: "
            "give a path, a list of names, a pandas, Polars or Arrow table, or a dictionary of such tables"
        )
    if library == "pandas":
        head = frame.head(SAMPLE_ROWS)
        return Table("", tuple(_pandas_column(name, cells) for name, cells in head.items()))
    from nameguess.formats.readers.arrow import arrow_table

    if library == "polars":
        frame = frame.lazy().head(SAMPLE_ROWS).collect().to_arrow()
    return arrow_table("", frame, depth)


def with_names(frame: Any, names: Sequence[str]) -> Any:
    """A frame of the same kind with new column names. The given one is not changed."""
    match _library(frame):
        case "pandas":
            kept = [old if str(old) == new else new for old, new in zip(frame.columns, names, strict=True)]
            return frame.set_axis(kept, axis="columns")  # the name 2020 stays a number
        case "polars":
            return frame.rename(dict(zip(frame.collect_schema().names(), names, strict=True)))
        case _:
            return frame.rename_columns(names)


def is_frame(given: object) -> bool:
    return bool(_library(given))


def frame_rows(frame: Any) -> list[list[str]]:
    """The header and all the rows, as text. An index of pandas that holds text comes first."""
    match _library(frame):
        case "pandas":
            frame = frame if frame.index.dtype.kind in "iu" else frame.reset_index(allow_duplicates=True)
            columns = [(name, cells.astype(object).where(cells.notna(), None)) for name, cells in frame.items()]
        case "polars":
            columns = [*frame.lazy().collect().to_dict(as_series=False).items()]
        case _:
            columns = [*frame.to_pydict().items()]
    rows = zip(*([name, *cells] for name, cells in columns), strict=True)
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def _library(frame: object) -> str:
    for kind in type(frame).__mro__:
        library = kind.__module__.partition(".")[0]
        is_table = kind.__name__ in ("DataFrame", "LazyFrame", "Table", "RecordBatch")
        if is_table and library in ("pandas", "polars", "pyarrow"):
            return library
    return ""


def _pandas_column(name: object, cells: Any) -> Column:
    values = tuple("" if missing else cell_text(cell) for cell, missing in zip(cells, cells.isna(), strict=True))
    levels = tuple(str(level) for level in name if level != "") if isinstance(name, tuple) else (str(name),)
    return Column(".".join(levels), values, str(cells.dtype), path=levels if len(levels) > 1 else ())
