"""Parquet files and Arrow tables."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nameguess.errors import first_line
from nameguess.formats.readers.limits import MAX_DEPTH
from nameguess.formats.readers.records import FieldPath, nested_column
from nameguess.formats.readers.text import UnreadableError
from nameguess.schema.table import SAMPLE_ROWS, Column, Table, cell_text

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)


def read_parquet(name: str, path: Path, sample: bool = True) -> Table:
    try:
        # A small buffer makes Arrow read one page of each column, however large the row group is.
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
            batch = next(file.iter_batches(SAMPLE_ROWS, use_threads=False), None) if sample else None
            table = pa.Table.from_batches([batch] if batch else [], file.schema_arrow)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise UnreadableError(f"this is not a whole Parquet file ({first_line(error)})") from error
    named = [i for i, column in enumerate(table.column_names) if not column.startswith("__index_level_")]
    return arrow_table(name, table.select(named))


def arrow_table(name: str, table: pa.Table | pa.RecordBatch, depth: int = MAX_DEPTH) -> Table:
    """One column for each field, down to `depth` levels of structs."""
    head = table.slice(0, SAMPLE_ROWS)
    columns = (
        column
        for field, cells in zip(head.schema, head.columns, strict=True)
        for column in _leaves(field, cells, (field.name,), head.num_rows, depth)
    )
    return Table(name, tuple(columns))


def _leaves(field: pa.Field, cells: pa.Array, path: FieldPath, rows: int, depth: int) -> Iterator[Column]:
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    while isinstance(cells.type, _LISTS):
        cells = cells.flatten()[:rows]
    if pa.types.is_struct(cells.type) and cells.type.num_fields and len(path) < depth:
        for inner, inner_cells in zip(cells.type, cells.flatten(), strict=True):
            yield from _leaves(inner, inner_cells, (*path, inner.name), rows, depth)
        return
    notes = field.metadata or {}
    comment = notes.get(b"comment") or notes.get(b"description") or b""
    values = (*_texts(cells), *[""] * rows)[:rows]
    yield nested_column(path, values, str(field.type), comment.decode(errors="replace"))


def _texts(cells: pa.Array) -> list[str]:
    try:
        return [cell_text(cell) for cell in cells.cast(pa.string()).to_pylist()]
    except (pa.ArrowException, UnicodeError):  # maps and binary data have no text
        return []
