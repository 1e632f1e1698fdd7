"""The paper's table prompt, which adapters are tuned on and the decoders continue."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from nameguess.schema.table import Column, Table

WINDOW_COLUMNS = 10
ROWS = 3
CELL_LENGTH = 20
NAME_LENGTH = 100

SEPARATOR = " |"
END = ".\n"


@dataclass(frozen=True, slots=True)
class Window:
    """Neighbouring columns that share a prompt. The prompt and its completion are tokenised apart."""

    positions: range
    names: tuple[str, ...]
    prompt: str


def table_windows(
    table: Table, values: bool = True, fits: Callable[[Window], bool] = lambda window: True
) -> list[Window]:
    """Windows that cover the columns in order. One that does not fit is halved, and a lone column loses its values."""

    def cut(positions: range) -> Iterator[Window]:
        window = _window(table, positions, values)
        if fits(window):
            yield window
        elif half := len(positions) // 2:
            yield from cut(positions[:half])
            yield from cut(positions[half:])
        else:
            yield _window(table, positions, values=False)

    everything = range(len(table.columns))
    return [window for start in everything[::WINDOW_COLUMNS] for window in cut(everything[start:][:WINDOW_COLUMNS])]


def completion(labels: Iterable[str]) -> str:
    """What follows a window's prompt, given a label for each of its columns."""
    return SEPARATOR.join(f" {one_field(label)}" for label in labels) + END


def one_field(text: str) -> str:
    """`text` without the characters that would end a field."""
    return " ".join(text.replace("|", " ").split())


def _window(table: Table, positions: range, values: bool) -> Window:
    columns = table.columns[positions.start : positions.stop]
    names = [one_field(column.name)[:NAME_LENGTH] for column in columns]
    lines = [
        f"Column names: {', '.join(names)}",
        *(f"row {number}: {', '.join(row)}" for number, row in enumerate(_rows(columns) if values else (), 1)),
        f"As abbreviations of column names from a table, {' | '.join(names)} stand for",
    ]
    return Window(positions, tuple(column.name for column in columns), "\n".join(lines))


def _rows(columns: Sequence[Column]) -> list[list[str]]:
    """The first few rows that hold something."""
    depth = max(len(column.values) for column in columns)
    rows = ([one_field("".join(column.values[i : i + 1]))[:CELL_LENGTH] for column in columns] for i in range(depth))
    return [row for row in rows if any(row)][:ROWS]
