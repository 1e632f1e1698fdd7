"""What the default engine shows a language model before it scores a column's candidate labels."""

from collections.abc import Mapping
from dataclasses import dataclass

from nameguess.rules.splitting import words
from nameguess.schema.table import Column, Table

NEIGHBOURS = 30
"""How many of a table's names one context holds."""


@dataclass(frozen=True, slots=True)
class Window:
    """Each question continues `context` and sees no other question or answer."""

    context: str
    questions: dict[int, str]
    """By column position."""


def scoring_windows(table: Table) -> list[Window]:
    """The `scoring` prompt, which adapters are tuned on. Context, question and answer are tokenised apart."""
    windows = []
    for start in range(0, len(table.columns), NEIGHBOURS):
        columns = dict(enumerate(table.columns[start : start + NEIGHBOURS], start))
        names = ", ".join(_spaced(column.name) for column in columns.values())
        questions = {i: f"{example_value(column)} : {_spaced(column.name)} =" for i, column in columns.items()}
        windows.append(Window(f"{_spaced(table.name)}: {names}\n", questions))
    return windows


def listing_windows(table: Table, settled: Mapping[int, str]) -> list[Window]:
    """The `listing` prompt, for an untuned model. It would copy an abbreviation, so it sees only `settled` labels."""
    windows = []
    for start in range(0, len(table.columns), NEIGHBOURS):
        columns = dict(enumerate(table.columns[start : start + NEIGHBOURS], start))
        known = "".join(f"column: {settled[i]}\n" for i in [i for i in columns if i in settled][:6])
        values = {i: example_value(column) for i, column in columns.items()}
        questions = {i: f"value: {value}\ncolumn:" if value else "column:" for i, value in values.items()}
        windows.append(Window(f"Table\n{known}", questions))
    return windows


def answer(label: str) -> str:
    return f" {' '.join(words(label))}\n"


def example_value(column: Column) -> str:
    return " ".join(next((value for value in column.values if value not in ("", "nan")), "").split())[:20]


def _spaced(name: str) -> str:
    return " ".join(words(name))[:60]
