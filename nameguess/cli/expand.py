"""`nameguess expand`."""

import csv
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from nameguess.cli.options import engine_options
from nameguess.cli.printing import tell
from nameguess.cli.problems import Problems
from nameguess.errors import NameguessError
from nameguess.expansion.engine import EngineOptions
from nameguess.formats.writers import FORMATS, SELECTIVE_FORMATS, threshold
from nameguess.schema.expansion import SURE


@click.command()
@click.argument("sources", nargs=-1, metavar="[PATH]...")
@click.option("--names", metavar="A,B,C", multiple=True, help="Column names to expand, in place of a file.")
@click.option(
    "--format",
    "-f",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="What to write.  [default: from the extension of --output, else table]",
)
@click.option("--output", "-o", metavar="PATH", help="The file to write; for dbt, the file or project to merge into.")
@click.option("--glossary", metavar="FILE", multiple=True, help="Your own labels: column,label rows or a review sheet.")
@engine_options
@click.option("--encoding", metavar="NAME", help="The encoding of text inputs.  [default: detected]")
@click.option("--header", metavar="ROW", help="The row that holds the names, or rows such as 2-3.  [default: found]")
@click.option("--dialect", metavar="NAME", help="The SQL dialect of .sql inputs, and of ddl, sql and views.")
@click.option("--schema", "schemas", metavar="GLOB", multiple=True, help="Read only these schemas of a database.")
@click.option("--table", "tables", metavar="GLOB", multiple=True, help="Read only these tables.")
@click.option("--no-sample", is_flag=True, help="Use names alone, and no cell values.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help=f"For ddl, sql, views, dbt: leave out unreviewed labels below this.  [default: {SURE}; for markdown, 0]",
)
def command(
    sources: Sequence[str],
    names: Sequence[str],
    format: str | None,
    output: str | None,
    glossary: Sequence[str],
    options: EngineOptions,
    encoding: str | None,
    header: str | None,
    dialect: str | None,
    schemas: Sequence[str],
    tables: Sequence[str],
    no_sample: bool,
    min_confidence: float | None,
) -> None:
    """Give every column a readable label.

    PATH is a CSV, TSV, Parquet, Excel, JSON Lines, SAS, Stata, SPSS or dBase file, a shapefile, a folder of them,
    a database URL, a SQLite or DuckDB file, a .sql file of DDL, a dbt project, or - for standard input.

    \b
    Examples:
      nameguess expand orders.csv
      nameguess expand --names cust_nm,acct_bal --engine lexicon
      nameguess expand postgresql://me@localhost/shop --output review.xlsx
    """
    from nameguess.formats.glossary import read_glossary
    from nameguess.formats.readers import ReadOptions, read_tables
    from nameguess.formats.readers.sources import read_sources
    from nameguess.formats.sql.urls import is_url
    from nameguess.formats.writers.output import Output, format_for

    if not sources and not names:
        if sys.stdin.isatty():
            raise click.UsageError("give a PATH, or --names a,b,c")
        sources = ["-"]
    path = Path(output) if output and output != "-" else None
    if output and output.endswith(("/", os.sep)) and not Path(output).is_dir():  # Path would take it for a file
        raise NameguessError(f"{output}: there is no such folder, and --output names a file or a dbt project")
    format = format or format_for(path)
    if min_confidence is not None and format not in SELECTIVE_FORMATS:
        raise click.UsageError(f"--min-confidence works with the formats {', '.join(SELECTIVE_FORMATS)}, not {format}")
    reading = ReadOptions(encoding, dialect, schemas, tables, sample=not no_sample, header=header)
    inputs = [Path("/dev/stdin" if given == "-" else given) for given in (*sources, *glossary) if not is_url(given)]
    out = Output(format, path, inputs, dialect, threshold(format, min_confidence))
    out.check()
    entries = [entry for file in glossary for entry in read_glossary(file, encoding)]

    problems = Problems()
    found = read_tables(_split(names)) if names else []
    found += reading.select(read_sources(sources, reading, problems.report))
    if found:
        from nameguess.expansion.expand import expand_tables

        out.check_tables(found)
        if bare := [table.name for table in found if not table.columns]:
            others = f" and {len(bare) - 3:,} more" if len(bare) > 3 else ""
            tell(f"No columns are known for {', '.join(bare[:3])}{others}. In a dbt project, run dbt docs generate.")
        tell(*out.write(expand_tables(found, options, entries, progress=True)))
    elif not problems:
        raise NameguessError("no table matches --schema and --table" if schemas or tables else "no tables were found")
    if problems:
        sys.exit(1)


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
