"""Typical tables with readable headers, model-written to widen the vocabulary of a corpus."""

from nameguess.files import ASSETS
from nameguess.schema.table import Table


def written_tables() -> list[Table]:
    paths = sorted((ASSETS / "written").glob("*.txt"))
    lines = (line.partition(": ") for path in paths for line in path.read_text("utf-8").splitlines())
    return [Table.from_rows(name, columns.split(" | ")) for name, _, columns in lines if columns]
