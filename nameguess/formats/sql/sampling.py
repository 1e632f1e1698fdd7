"""A stored table's first rows, by a query that is bounded in rows, in the length of its cells and in time."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace

from nameguess.errors import ErrorHandler, NameguessError
from nameguess.formats.ddl.columns import selectable
from nameguess.formats.sql.connection import Connection, error_kind, is_busy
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
    "tsql": ("SELECT TOP {rows} {cells} FROM {table}", "LEFT(CAST({} AS nvarchar(max)), {})"),
    "oracle": ("SELECT {cells} FROM {table} WHERE ROWNUM <= {rows}", "TO_CHAR(SUBSTR({}, 1, {}))"),
}
_BINARY = re.compile(r"(?i)(\w*blob|\w*binary|bytea|image|raw|long|bfile|bit|geo\w+|point|polygon|vector)\b")
# What is listed as a table, but gets its rows from a program or from another server, or has none yet.
_NOT_STORED = {
    "postgres": """
        WITH RECURSIVE outside(oid) AS (
            SELECT oid FROM pg_class WHERE relkind = 'f' OR NOT relispopulated
            UNION SELECT inhparent FROM pg_inherits JOIN outside ON oid = inhrelid)
        SELECT nspname, relname FROM outside JOIN pg_class USING (oid) JOIN pg_namespace n ON n.oid = relnamespace""",
    "mysql": """
        SELECT table_schema, table_name FROM information_schema.tables
        WHERE table_schema = {schema} AND upper(engine) IN ('FEDERATED', 'CONNECT', 'SPIDER', 'SPHINX', 'OQGRAPH')""",
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0",
    "tsql": "SELECT schema_name(schema_id), name FROM sys.tables WHERE is_external = 1",
    "oracle": "SELECT owner, table_name FROM all_external_tables",
    "snowflake": "SELECT table_schema, table_name FROM information_schema.external_tables",
    "redshift": "SELECT schemaname, tablename FROM svv_external_tables",
}


def with_samples(connection: Connection, tables: list[Table], on_error: ErrorHandler) -> list[Table]:
    """Views and foreign tables get none: to read one is to run whatever it is made of."""

    def report(what: str, error: Exception) -> None:  # drivers share no base class
        if connection.lost:
            raise error
        advice = "its names are still read, and --no-sample skips values"
        on_error(NameguessError(f"{connection.address.name}: cannot sample {what}: {error_kind(error)}; {advice}"))

    if connection.address.dialect.name not in _QUERIES:
        return tables
    try:
        outside = _not_stored(connection, tables)
    except Exception as error:
        report("it, since it does not tell which tables are stored", error)
        return tables
    sampled = list(tables)
    for i, table in enumerate(tables):
        try:
            if table.columns and table.kind in ("table", "materialized view") and table.sql_name not in outside:
                sampled[i] = _with_sample(connection, table)
        except Exception as error:
            report(".".join(table.sql_name), error)
    return sampled


def _not_stored(connection: Connection, tables: Sequence[Table]) -> set[tuple[str, ...]]:
    dialect = connection.address.dialect
    if not (query := _NOT_STORED.get(dialect.name)):
        return set()
    queries = {query.format(schema=dialect.literal("".join(table.namespace))) for table in tables}
    with connection.transaction():
        return {tuple(row) for query in queries for row in connection.run(query)}


def _with_sample(connection: Connection, table: Table) -> Table:
    dialect, deadline = connection.address.dialect, time.monotonic() + SAMPLE_SECONDS
    query, cell = _QUERIES[dialect.name]

    def select(cells: list[str]) -> Sequence[Sequence[object]]:
        with connection.transaction(SAMPLE_SECONDS):
            source = dialect.quote(*table.sql_name)
            return connection.run(query.format(cells=", ".join(cells), table=source, rows=SAMPLE_ROWS))

    def readable(cell: str) -> bool:
        try:
            return time.monotonic() < deadline and bool(select([cell]))
        except Exception:
            if connection.lost:
                raise
            return False

    cells = [
        cell.format(dialect.quote(*column.path or [column.name]), CELL_LENGTH)
        if reachable and not _BINARY.match(column.type)
        else "NULL"
        for column, reachable in zip(table.columns, selectable(table.columns), strict=True)
    ]
    try:
        rows = select(cells)
    except Exception as error:
        if connection.lost or is_busy(error) or time.monotonic() > deadline:
            raise
        select(["NULL"])  # if this works, only some columns cannot be cast, or are closed to this user
        rows = select([cell if readable(cell) else "NULL" for cell in cells])
    columns = (
        replace(column, values=tuple(value if isinstance(value := row[i], str) else "" for row in rows))
        for i, column in enumerate(table.columns)
    )
    return replace(table, columns=tuple(columns))
