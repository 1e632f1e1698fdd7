"""`nameguess expand`."""

import os
from pathlib import Path

import click

from nameguess.cli.options import engine_options
from nameguess.cli.printing import print_lines, tell
from nameguess.cli.sources import Sources, source_options
from nameguess.errors import NameguessError
from nameguess.expansion.engine import EngineOptions
from nameguess.formats.writers import FORMATS, SELECTIVE_FORMATS, threshold
from nameguess.schema.expansion import SURE


@click.command()
@source_options
@click.option(
    "--format",
    "-f",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="What to write.  [default: from the extension of --output, else table]",
)
@click.option("--output", "-o", metavar="PATH", help="The file to write; for dbt, the file or project to merge into.")
@engine_options
@click.option("--dry-run", is_flag=True, help="Show what --engine openai would send, and send nothing.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help=f"For ddl, sql, views, dbt: leave out unreviewed labels below this.  [default: {SURE}; for markdown, 0]",
)
def command(
    sources: Sources,
    format: str | None,
    output: str | None,
    options: EngineOptions,
    dry_run: bool,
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
    from nameguess.formats.writers.output import Output, format_for

    if dry_run:
        return _rehearse(sources, options)
    path = Path(output) if output and output != "-" else None
    if output and output.endswith(("/", os.sep)) and not Path(output).is_dir():  # Path would take it for a file
        raise NameguessError(f"{output}: there is no such folder, and --output names a file or a dbt project")
    format = format or format_for(path)
    if min_confidence is not None and format not in SELECTIVE_FORMATS:
        raise click.UsageError(f"--min-confidence works with the formats {', '.join(SELECTIVE_FORMATS)}, not {format}")
    out = Output(format, path, sources.files(options.answers), sources.dialect, threshold(format, min_confidence))
    out.check()
    tables, entries = sources.read()
    out.check_tables(tables)

    from nameguess.expansion.expand import expand_tables, open_session

    if format == "xlsx":
        session = open_session(tables, options, entries, progress=True)
        expanded = session.tables()
        notes = out.write(expanded, session.question_rows())
    else:
        notes = out.write(expanded := expand_tables(tables, options, entries, progress=True))
    fields = dict.fromkeys(field for table in expanded for field in table.fields)
    tell(*([f"Recognised: {'; '.join([*fields][:6])}."] if fields else []), *notes)


def _rehearse(sources: Sources, options: EngineOptions) -> None:
    if options.engine != "openai":
        raise click.UsageError("--dry-run works with --engine openai")

    from nameguess.expansion.asking.interview import Interview
    from nameguess.expansion.expand import open_session

    tables, entries = sources.read()
    prompts = Interview(open_session(tables, options.guessing, entries, progress=True), options).rehearse()
    print_lines(*(line for prompt in prompts for line in [*prompt.text.splitlines(), ""]))
    sent, received = (sum(prompt.tokens[i] for prompt in prompts) for i in range(2))
    tell(
        f"Nothing was sent. A run would make {len(prompts):,} request{'s' * (len(prompts) != 1)}, "
        f"of about {sent:,} tokens in and {received:,} out. Early answers may spare some."
    )
