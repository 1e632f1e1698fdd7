"""Typical tables, model-written to widen the vocabulary of a corpus. Each is a line: `table: column | column`."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from nameguess.evaluation.labelled import LabelledTable
from nameguess.schema.table import Column, Table

TEXT = Path(__file__).with_name("text")


def written_tables(folder: str = "headers") -> list[Table]:
    """Tables with readable headers."""
    return [Table.from_rows(name, columns) for name, columns in _lines(TEXT / folder)]


def written_pairs(split: str) -> list[LabelledTable]:
    """Tables as people would name them, where a column is `name=label=value`. One in five is on the `test` side."""
    tables = []
    for name, columns in _lines(TEXT / "pairs"):
        if (crc32(name.encode()) % 5 == 0) != (split == "test"):
            continue
        cells = [cells for column in columns if len(cells := column.split("=", 2)) == 3]
        table = Table(name, tuple(Column(short, (value,)) for short, _, value in cells))
        tables.append(LabelledTable(table, tuple(label for _, label, _ in cells)))
    return tables


def _lines(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for path in sorted(folder.glob("*.txt")):
        for name, _, columns in (line.partition(": ") for line in path.read_text("utf-8").splitlines()):
            if columns:
                yield name, columns.split(" | ")
