"""A table's first rows, by a query that is bounded in rows, in the length of its cells and in time."""

import re
from dataclasses import replace

from nameguess.formats.ddl.columns import selectable
from nameguess.formats.sql.connection import Connection
from nameguess.schema.table import CELL_LENGTH, SAMPLE_ROWS, Table

SAMPLE_SECONDS = 3.0

_LIMIT = "SELECT {cells} FROM {table} LIMIT {rows}"
_AS_TEXT = "left(CAST({} AS varchar), {})"
# Not BigQuery, which bills a whole table for its first rows, nor a database whose queries we cannot time out.
_QUERIES = {
    "postgres": (_LIMIT, _AS_TEXT),
    "redshift": (_LIMIT, _AS_TEXT),
    "duckdb": (_LIMIT, _AS_TEXT),
    "snowflake": (_LIMIT, _AS_TEXT),
    "mysql": (_LIMIT, "left(CAST({} AS char), {})"),
    "sqlite": (_LIMIT, "substr({}, 1, {})"),
    "tsql": ("SELECT TOP {rows} {cells} FROM {table}", "CAST({} AS nvarchar({}))"),
    "oracle": ("SELECT {cells} FROM {table} WHERE ROWNUM <= {rows}", "TO_CHAR(SUBSTR({}, 1, {}))"),
}
_BINARY = re.compile(r"(?i)(\w*blob|\w*binary|bytea|image|raw|long|bfile|bit|geo\w+|point|polygon)\b")


def with_sample(connection: Connection, table: Table) -> Table:
    dialect = connection.address.dialect
    if dialect.name not in _QUERIES or not table.columns:
        return table
    query, cell = _QUERIES[dialect.name]
    cells = (
        cell.format(dialect.quote(*column.path or [column.name]), CELL_LENGTH)
        if reachable and not _BINARY.match(column.type)
        else "NULL"
        for column, reachable in zip(table.columns, selectable(table.columns), strict=True)
    )
    with connection.transaction(SAMPLE_SECONDS):
        rows = connection.run(
            query.format(cells=", ".join(cells), table=dialect.quote(*table.sql_name), rows=SAMPLE_ROWS)
        )
    columns = (
        replace(column, values=tuple(row[i] if isinstance(row[i], str) else "" for row in rows))
        for i, column in enumerate(table.columns)
    )
    return replace(table, columns=tuple(columns))
