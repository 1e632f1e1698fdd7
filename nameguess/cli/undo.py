"""`nameguess undo`."""

from typing import Any

import click

from nameguess.cli.plans import report, writing_options
from nameguess.cli.printing import tell
from nameguess.cli.problems import Problems


@click.command()
@click.argument("database")
@writing_options
@click.option("--all", "all_runs", is_flag=True, help="Undo every recorded run, and not only the last.")
def command(**given: Any) -> None:
    """Put back the comments that apply changed.

    Each call takes back one more run, the newest first. A comment that has been edited since is left alone.

    \b
    Examples:
      nameguess undo postgresql://me@localhost/shop
      nameguess undo postgresql://me@localhost/shop --write
    """
    from nameguess.formats.sql.changing import undo

    problems = Problems()
    undone = undo(**given, on_error=problems.report)
    tell(f"{'Every run up to' if given['all_runs'] else 'The run of'} {undone.record}:")
    report(undone, given["write"], "Put back", "", problems)
