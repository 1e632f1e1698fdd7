"""Print for people: rows of results on standard output, and notes on standard error."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import click


def print_lines(*lines: str) -> None:
    """Each text on one line, in a form that the terminal can show."""
    from nameguess.formats.writers.listing import harmless
    from nameguess.formats.writers.output import show

    show("".join(harmless(line) + "\n" for line in lines))


def print_rows(rows: Sequence[dict[str, Any]]) -> None:
    """Aligned columns that are never cut, so that ids and paths can be copied."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from nameguess.formats.writers.listing import harmless

    table = Table(box=None, pad_edge=False)
    for name in rows[0]:
        numeric = any(type(row[name]) in (int, float) for row in rows)
        table.add_column(name.replace("_", " "), justify="right" if numeric else "left")
    for row in rows:
        table.add_row(*(Text(harmless(_cell(value))) for value in row.values()))
    lines = Console(width=1000).render_lines(table, pad=False)
    print_lines(*("".join(segment.text for segment in line).rstrip() for line in lines))


def print_json(value: object) -> None:
    from nameguess.formats.writers.output import Output

    Output("jsonl").send(f"{json.dumps(value, default=str, ensure_ascii=False)}\n".encode(errors="replace"))


def tell(*notes: str) -> None:
    """Each note on one line of standard error."""
    from nameguess.formats.writers.listing import harmless

    for note in notes:
        click.echo(harmless(note), err=True)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "" if value is None else str(value)
