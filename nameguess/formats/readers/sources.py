"""Read paths and URLs, and give each table a place of its own."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError
from nameguess.formats.readers.folders import project_of_part, walk
from nameguess.formats.readers.formats import SCHEMA_FORMATS, read_file, read_pipe
from nameguess.formats.readers.limits import within_limits
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import UnreadableError, naming_errors
from nameguess.formats.sql.urls import is_url
from nameguess.schema.table import Table

Source = str | os.PathLike[str]


@dataclass(frozen=True)
class _Input:
    source: str | Path
    """A URL, `-`, or the path of one file or dbt project."""
    place: tuple[str, ...]
    """What tells it from the other inputs: its path from the folder that holds them all."""
    parts: list[Path] = field(default_factory=list)
    """The paths by which it was named. Of a dbt project, these may be some folders and models only."""


def read_sources(sources: Sequence[Source], options: ReadOptions, on_error: ErrorHandler) -> list[Table]:
    found: list[tuple[_Input, Table]] = []
    for given in _inputs(sources, on_error):
        try:
            with naming_errors("standard input" if given.source == "-" else given.source):
                found += [(given, within_limits(table)) for table in _read(given, options, on_error)]
        except NameguessError as error:
            on_error(error)
    uses = Counter((table.namespace, table.name) for _, table in found)
    return [
        table if uses[table.namespace, table.name] == 1 else _set_apart(table, given.place) for given, table in found
    ]


def _set_apart(table: Table, place: tuple[str, ...]) -> Table:
    """Name the file in the namespace, for `orders.csv` beside `orders.parquet` or one table in two databases."""
    return replace(table, namespace=place if table.namespace == place[:-1] else (*place, *table.namespace))


def _inputs(sources: Sequence[Source], on_error: ErrorHandler) -> list[_Input]:
    """Every file once, however often it is named."""
    if "" in sources:  # an unset variable, which Path would take for the current folder
        raise NameguessError("a path is empty: give . for the current folder")
    paths = {source: _absolute(Path(source)) for source in sources if source != "-" and not is_url(source)}
    folders = [path if os.path.isdir(path) else path.parent for path in paths.values()]  # noqa: PTH112
    shared = len(list(takewhile(lambda steps: len(set(steps)) == 1, zip(*(f.parts for f in folders), strict=False))))
    inputs: dict[str | Path, _Input] = {}
    for number, source in enumerate(dict.fromkeys(sources), 1):
        if source not in paths:
            inputs[str(source)] = _Input(str(source), (f"input {number}",))
        elif root := project_of_part(Path(source)):
            inputs.setdefault(root, _Input(root, (root.name,))).parts.append(Path(source))
        elif files := list(walk(Path(source), on_error)):
            for file in files:
                place = tuple(part.encode(errors="replace").decode() for part in _absolute(file).parts[shared:])
                inputs.setdefault(_absolute(file), _Input(file, place)).parts.append(file)
        else:
            on_error(NameguessError(f"{source}: the folder holds no files to read"))
    return list(inputs.values())


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)


def _read(given: _Input, options: ReadOptions, on_error: ErrorHandler) -> list[Table]:
    source = given.source
    if source == "-":
        return read_pipe("stdin", sys.stdin.buffer, options, on_error)
    if isinstance(source, str):
        from nameguess.formats.sql.database import read_database

        return read_database(source, options, on_error)
    if source.is_dir():  # the only folders that `walk` yields
        from nameguess.formats.dbt.reader import read_project

        return read_project(source, options, on_error, given.parts)
    if source.is_fifo():
        with source.open("rb") as pipe:
            return read_pipe(source.stem, pipe, options, on_error)
    kind, tables = read_file(source, options, on_error)
    if kind in SCHEMA_FORMATS:
        return tables
    if not all(table.columns for table in tables):
        raise UnreadableError("the file has no columns")
    return [replace(table, namespace=given.place[:-1]) for table in tables]
