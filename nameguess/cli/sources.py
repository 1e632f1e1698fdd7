"""The arguments and options that say what to read, which several commands share."""

import csv
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nameguess.cli.options import fields_option
from nameguess.cli.printing import tell
from nameguess.cli.problems import Problems
from nameguess.errors import NameguessError
from nameguess.schema.table import Table

if TYPE_CHECKING:
    from nameguess.formats.glossary import Entry

_OPTIONS = [
    click.argument("paths", nargs=-1, metavar="[PATH]..."),
    click.option("--names", metavar="A,B,C", multiple=True, help="Column names to expand, in place of a file."),
    click.option(
        "--glossary", metavar="FILE", multiple=True, help="Your own labels: a glossary, a dictionary or a review sheet."
    ),
    fields_option,
    click.option("--encoding", metavar="NAME", help="The encoding of text inputs.  [default: detected]"),
    click.option(
        "--header", metavar="ROW", help="The row that holds the names, or rows such as 2-3.  [default: found]"
    ),
    click.option("--dialect", metavar="NAME", help="The SQL dialect of .sql inputs, and of ddl, sql and views."),
    click.option("--schema", "schemas", metavar="GLOB", multiple=True, help="Read only these schemas of a database."),
    click.option("--table", "tables", metavar="GLOB", multiple=True, help="Read only these tables."),
    click.option("--no-sample", is_flag=True, help="Use names alone, and no cell values."),
]


@dataclass
class Sources:
    paths: Sequence[str]
    names: Sequence[str]
    glossary: Sequence[str]
    glossary_fields: str | None
    encoding: str | None
    header: str | None
    dialect: str | None
    schemas: Sequence[str]
    tables: Sequence[str]
    no_sample: bool
    problems: Problems = field(default_factory=Problems, init=False)

    def __post_init__(self) -> None:
        if not self.paths and not self.names:
            if sys.stdin.isatty():
                raise click.UsageError("give a PATH, or --names a,b,c")
            self.paths = ["-"]

    def files(self, *more: str | None) -> list[Path]:
        """All that no output may overwrite."""
        from nameguess.formats.sql.urls import is_url

        given = (name for name in (*self.paths, *self.glossary, *more) if name and not is_url(name))
        return [Path("/dev/stdin" if name == "-" else name) for name in given]

    def read(self) -> tuple[list[Table], list["Entry"]]:
        """The tables and the glossary. If there is no table, the command ends."""
        from nameguess.expansion.glossary import warn_of_unknown_tables
        from nameguess.formats.glossary import read_glossary
        from nameguess.formats.readers import ReadOptions, read_tables
        from nameguess.formats.readers.sources import read_sources

        reading = ReadOptions(self.encoding, self.dialect, self.schemas, self.tables, not self.no_sample, self.header)
        entries = [
            entry for file in self.glossary for entry in read_glossary(file, self.encoding, self.glossary_fields)
        ]
        found = read_tables(_split(self.names)) if self.names else []
        found += reading.select(read_sources(self.paths, reading, self.problems.report))
        is_selection = bool(self.schemas or self.tables)
        if not found:
            if self.problems:
                sys.exit(1)
            raise NameguessError("no table matches --schema and --table" if is_selection else "no tables were found")
        if bare := [table.name for table in found if not table.columns]:
            others = f" and {len(bare) - 3:,} more" if len(bare) > 3 else ""
            tell(f"No columns are known for {', '.join(bare[:3])}{others}. In a dbt project, run dbt docs generate.")
        if not is_selection:
            warn_of_unknown_tables(entries, found)
        return found, entries


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one argument, `sources`. It ends with status 1 if an input could not be read."""

    @wraps(command)
    def gathering(*arguments: Any, **given: Any) -> None:
        sources = Sources(**{each.name: given.pop(each.name) for each in fields(Sources) if each.init})
        command(*arguments, sources=sources, **given)
        if sources.problems:
            sys.exit(1)

    for option in reversed(_OPTIONS):
        gathering = option(gathering)
    return gathering


def _split(lists: Sequence[str]) -> list[str]:
    """Names as a CSV row holds them, less the spaces that people type after commas, and a trailing comma."""
    rows = (row for text in lists for row in csv.reader(text.splitlines(keepends=True), skipinitialspace=True))
    try:
        names = [name for row in rows for name in (row if all(row[-1:]) else row[:-1])]
    except csv.Error as error:
        raise click.UsageError(f"--names must be one row of CSV: {error}") from error
    if not any(map(str.strip, names)):
        raise click.UsageError("--names needs at least one name: --names a,b,c")
    return [name.encode(errors="replace").decode() for name in names]
