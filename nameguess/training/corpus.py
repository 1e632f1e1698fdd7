"""Corpora kept as JSON Lines with one table a line: `{"source", "table", "columns", "rows"}`."""

import json
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from nameguess.errors import NameguessError, first_line
from nameguess.jobs.storage import Location, files_under, reading
from nameguess.schema.table import Table

JSON_LINES = (".jsonl", ".jsonl.gz", ".ndjson", ".ndjson.gz")


class TableRecord(NamedTuple):
    source: str
    name: str
    header: list[str]
    rows: list[list[Any]]

    @classmethod
    def parse(cls, line: bytes) -> "TableRecord":
        record = json.loads(line)
        if not isinstance(record, dict) or not isinstance(record.get("columns"), list):
            raise ValueError("a table record needs a list called 'columns'")
        rows = record.get("rows") or []
        if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
            raise ValueError("'rows' must be a list of lists")
        header = ["" if name is None else str(name) for name in record["columns"]]
        return cls(str(record.get("source", "")), str(record.get("table", "")), header, rows)


def read_corpus(folder: Location) -> Iterator[tuple[str, Table]]:
    """Every table as it is, with the name of its source."""
    for file in files_under(folder):
        if file.name.endswith(JSON_LINES):
            try:
                with reading(file.url, "infer") as lines:
                    for record in map(TableRecord.parse, filter(bytes.strip, lines)):
                        yield record.source or file.name, Table.from_rows(record.name, record.header, record.rows)
            except (OSError, EOFError, ValueError, zlib.error) as error:
                raise NameguessError(f"{file.url}: cannot read it as table records: {first_line(error)}") from error
