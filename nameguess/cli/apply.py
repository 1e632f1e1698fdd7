"""`nameguess apply`."""

from dataclasses import asdict
from typing import Any

import click

from nameguess.cli.options import engine_options, fields_option
from nameguess.cli.plans import report, writing_options
from nameguess.cli.problems import Problems
from nameguess.expansion.engine import EngineOptions
from nameguess.schema.expansion import SURE


@click.command()
@click.argument("database")
@click.argument("sheet", required=False)
@writing_options
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    default=SURE,
    show_default=True,
    help="Leave out unreviewed labels below this.",
)
@click.option("--schema", "schemas", metavar="GLOB", multiple=True, help="Comment only on these schemas.")
@click.option("--table", "tables", metavar="GLOB", multiple=True, help="Comment only on these tables.")
@click.option("--encoding", metavar="NAME", help="The encoding of the sheet or the glossary.  [default: detected]")
@click.option("--glossary", metavar="FILE", multiple=True, help="Without a sheet: your own labels.")
@fields_option
@click.option("--no-sample", is_flag=True, help="Without a sheet: use names alone, and no cell values.")
@engine_options
def command(options: EngineOptions, no_sample: bool, **given: Any) -> None:
    """Write labels into a database as comments.

    DATABASE is a URL or a DuckDB file. The labels come from SHEET, a review sheet from `nameguess expand`, or else
    from expanding the database now. Columns are never renamed, and comments that people wrote are never replaced.

    \b
    Examples:
      nameguess apply postgresql://me@localhost/shop review.xlsx
      nameguess apply postgresql://me@localhost/shop review.xlsx --write
    """
    from nameguess.expansion.apply import apply

    problems = Problems()
    applied = apply(**given, **asdict(options), sample=not no_sample, progress=True, on_error=problems.report)
    advice = f"To take them out, run nameguess undo, or the script {applied.undo}" if applied.undo else ""
    report(applied, given["write"], "Wrote", advice, problems)
