"""Read tables from files, folders, databases, dbt projects, data frames and lists of names."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.readers.options import ReadOptions
from nameguess.schema.table import Table

__all__ = ["ReadOptions", "read_tables"]


def read_tables(source: Any, options: ReadOptions = ReadOptions(), on_error: ErrorHandler = fail) -> list[Table]:  # noqa: B008
    """The tables of a source, each with its header and a few sample rows.

    A source is a path, a URL or `-`; a list of `Path`s; a list of column names; a `Table` or a list of them;
    a pandas, Polars or Arrow table, or a dictionary of those. `on_error` is told of each input that cannot be read.
    """
    from nameguess.formats.readers.frames import is_frame, read_frame
    from nameguess.formats.readers.limits import within_limits
    from nameguess.formats.readers.sources import read_sources

    if isinstance(source, str | os.PathLike | Table):
        items: list[Any] = [source]
    elif isinstance(source, Mapping) and all(map(is_frame, source.values())):
        items = [replace(read_frame(frame), name=str(name)) for name, frame in source.items()]
    elif (
        isinstance(source, Iterable)
        and not isinstance(source, Mapping | bytes)
        and not hasattr(type(source), "columns")
    ):
        items = list(source)
        if items and all(isinstance(item, str) for item in items):
            items = [Table.from_rows("", [str(item) for item in items])]
    else:
        items = [read_frame(source)]
    if all(isinstance(item, Table) for item in items):
        return options.select([within_limits(table) for table in items])
    if all(isinstance(item, str | os.PathLike) for item in items):
        return options.select(read_sources(items, options, on_error))
    raise NameguessError("a list must hold only column names (str), only paths (pathlib.Path) or only Tables")
