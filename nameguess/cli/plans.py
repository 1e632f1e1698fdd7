"""What `apply` and `undo` share: their options, and how they show a plan or sum up a write."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from nameguess.cli.printing import print_lines, tell
from nameguess.cli.problems import Problems

if TYPE_CHECKING:
    from nameguess.formats.sql.writing import Outcome


def writing_options(command: Callable[..., Any]) -> Callable[..., Any]:
    write = click.option("--write", is_flag=True, help="Change the database. Without it, only the plan is shown.")
    undo_dir = click.option(
        "--undo-dir",
        metavar="FOLDER",
        default="nameguess-undo",
        show_default=True,
        help="Where the records of what was written, and their undo scripts, are kept.",
    )
    return write(undo_dir(command))


def report(outcome: "Outcome", written: bool, verb: str, advice: str, problems: Problems) -> None:
    tables = {change.table.sql_name for change in outcome.changes}
    amount = f"{_counted(len(outcome.changes), 'comment')} in {_counted(len(tables), 'table')}"
    if not written:
        print_lines(
            *(f"{c.name}: {c.comment or '(removed)'}{c.before and f'  (was: {c.before})'}" for c in outcome.changes)
        )
    tell(*(f"Skipped {change.name}: {reason}." for change, reason in outcome.left))
    tell(*(f"Left out {count:,}: {reason}." for reason, count in outcome.skipped.items()))
    if not outcome.changes:
        tell("Nothing was written." if problems or outcome.left else "Nothing to write.")
    else:
        tell(f"{verb} {amount}. {advice}".strip() if written else f"Nothing was changed: --write sets {amount}.")
    if problems:
        sys.exit(1)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
