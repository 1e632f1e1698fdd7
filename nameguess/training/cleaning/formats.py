"""The tables in a file, read no further than cleaning needs."""

import gzip
import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO, Any, cast

import pyarrow.parquet as pq

from nameguess.formats.readers.cells import has_text
from nameguess.formats.readers.delimited import all_rows
from nameguess.formats.readers.header import HEAD_ROWS, find_header, named_table
from nameguess.formats.readers.text import HEAD_BYTES, decode
from nameguess.schema.table import SAMPLE_ROWS, cell_text
from nameguess.training.cleaning.rules import RawTable
from nameguess.training.corpus import JSON_LINES, TableRecord

PARQUET = (".parquet", ".pq")
DELIMITED = (".csv", ".csv.gz", ".tsv", ".tsv.gz")
SUFFIXES = PARQUET + DELIMITED + JSON_LINES

_NULLS = frozenset(["", "NA", "N/A", "NULL", "null", "NaN", "nan"])


def raw_tables(source: str, path: str, file: Any) -> Iterator[RawTable | None]:
    """`None` stands for a bad line among table records. A file that cannot be read raises whatever its reader does."""
    lower = path.lower()
    name = path.rpartition("/")[2][: -next(len(suffix) for suffix in SUFFIXES if lower.endswith(suffix))]
    if lower.endswith(PARQUET):
        yield _parquet(source, name, file)
        return
    stream = cast(IO[bytes], gzip.GzipFile(fileobj=file) if lower.endswith(".gz") else file)
    start = stream.read(HEAD_BYTES)
    if lower.endswith(DELIMITED):
        yield _delimited(source, name, _whole_lines(start))
    elif any(map(_record, start.split(b"\n", 3)[:3])):
        for line in filter(bytes.strip, chain((start + stream.readline()).split(b"\n"), stream)):
            record = _record(line)
            yield record and _grid(record.source or name, record.name, record.header, record.rows)
    else:
        objects = [json.loads(line) for line in _whole_lines(start).split("\n") if line.strip()]
        header = [*dict.fromkeys(key for row in objects for key in row.keys())]  # noqa: SIM118
        yield _grid(source, name, header, [[*map(row.get, header)] for row in objects])


def _parquet(source: str, name: str, stream: Any) -> RawTable:
    # A small buffer makes Arrow read one page of each column, however large the row group is.
    file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 16)
    names = file.schema_arrow.names
    positions = [i for i, column in enumerate(names) if not column.startswith("__index_level_")]
    header = [names[i].strip() for i in positions]

    def sample(wanted: list[int]) -> list[list[str]]:
        columns = [names[positions[i]] for i in wanted]
        batch = next(file.iter_batches(SAMPLE_ROWS, columns=columns, use_threads=False), None)
        if batch is None:
            return [[] for _ in wanted]
        found = batch.schema.names
        return [[*map(cell_text, batch.column(found.index(column)).to_pylist())] for column in columns]

    return RawTable(source, name, header, file.metadata.num_rows, partial(_nulls, file, positions, len(names)), sample)


def _nulls(file: pq.ParquetFile, positions: list[int], width: int) -> int:
    """From the footer's statistics, which nested columns and some writers lack."""
    footer = file.metadata
    if footer.num_columns == width:
        groups = map(footer.row_group, range(footer.num_row_groups))
        statistics = [group.column(i).statistics for group in groups for i in positions]
        counts = [None if each is None else each.null_count for each in statistics]
        if None not in counts:
            return sum(filter(None, counts))
    return sum(batch.column(i).null_count for batch in file.iter_batches(use_threads=False) for i in positions)


def _whole_lines(start: bytes) -> str:
    """A file that is longer than its `start` is judged by the lines in it."""
    if len(start) < HEAD_BYTES:
        return decode(start, None) if start else ""
    return decode(start, None, whole=False).rpartition("\n")[0]


def _delimited(source: str, name: str, text: str) -> RawTable:
    if len(text) > HEAD_BYTES // 4 and text.count('"') % 2:  # cut inside a quoted cell
        text += '"'
    rows = [*all_rows(text)] if text.strip() else []
    if (top := find_header(rows[:HEAD_ROWS])) is None:
        return _grid(source, name, [], [])
    return _grid(
        source, name, named_table(name, rows[top], rows[top + 1 :]).names, [*filter(has_text, rows[top + 1 :])]
    )


def _record(line: bytes) -> TableRecord | None:
    try:
        return TableRecord.parse(line)
    except ValueError:
        return None


def _grid(source: str, name: str, header: list[str], rows: Sequence[Sequence[object]]) -> RawTable:
    def cell(row: Sequence[object], position: int) -> str:
        text = cell_text(row[position]).strip() if position < len(row) else ""
        return "" if text in _NULLS else text

    def count_nulls() -> int:
        return sum(not cell(row, position) for row in rows for position in range(len(header)))

    def sample(wanted: list[int]) -> list[list[str]]:
        return [[cell(row, position) for row in rows[:SAMPLE_ROWS]] for position in wanted]

    return RawTable(source, name, [*map(str.strip, header)], len(rows), count_nulls, sample)
