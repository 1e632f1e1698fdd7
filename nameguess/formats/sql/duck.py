"""DuckDB files, through DuckDB's own client: its SQLAlchemy plug-in cannot list columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Timer
from typing import Any

from nameguess.formats.ddl.columns import with_fields
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.connection import Address, Connection
from nameguess.schema.table import Column, Key, Table

_HERE = "database_name = current_database()"
_TABLES = f"""
    SELECT schema_name, table_name, comment, 'table' FROM duckdb_tables() WHERE {_HERE}
    UNION ALL SELECT schema_name, view_name, comment, 'view' FROM duckdb_views() WHERE {_HERE} AND NOT internal
    ORDER BY 1, 4, 2"""
_COLUMNS = f"""
    SELECT schema_name, table_name, column_name, data_type, comment, is_nullable FROM duckdb_columns()
    WHERE {_HERE} ORDER BY column_index"""
_KEYS = f"""
    SELECT schema_name, table_name, lower(split_part(constraint_type, ' ', 1)), constraint_column_names,
        referenced_table, referenced_column_names
    FROM duckdb_constraints() WHERE {_HERE} AND constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')"""


class DuckConnection:
    lost = False

    def __init__(self, address: Address, write: bool = False) -> None:
        import duckdb

        self.address = address
        self._duck = duckdb.connect(str(address.path), not write, config={"autoinstall_known_extensions": False})

    def run(self, sql: str) -> Sequence[Sequence[Any]]:
        try:
            return self._duck.execute(sql).fetchall()
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB reports Ctrl-C
                self._duck.interrupt()
                raise KeyboardInterrupt from None
            raise

    @contextmanager
    def transaction(self, seconds: float | None = None) -> Iterator[None]:
        timer = Timer(seconds or 0, self._duck.interrupt)
        self._duck.begin()
        try:
            if seconds:
                timer.start()
            yield
        except BaseException:
            timer.cancel()
            self._duck.rollback()
            raise
        timer.cancel()
        self._duck.commit()

    def close(self) -> None:
        self._duck.close()


def duck_tables(connection: Connection, options: ReadOptions) -> Iterator[Table]:
    keys = defaultdict[tuple[str, str], list[Key]](list)
    for schema, table, kind, names, target, theirs in connection.run(_KEYS):
        keys[schema, table].append(Key(kind, tuple(names), (schema, target) if target else (), tuple(theirs or ())))
    catalog, columns = (
        connection.run("SELECT current_database()")[0][0],
        defaultdict[tuple[str, str], list[Column]](list),
    )
    for schema, table, name, kind, comment, nullable in connection.run(_COLUMNS):
        column = Column(name, (), kind or "", comment or "", definition=kind or "", not_null=not nullable)
        columns[schema, table] += with_fields(column, connection.address.dialect)
    for schema, name, comment, kind in connection.run(_TABLES):
        if options.wants_schema(schema) and options.wants_table(name, [schema]):
            own = tuple(columns[schema, name])
            # In `hr.duckdb`, `hr.staff` could mean the file or the schema.
            sql_name = (catalog, schema, name) if catalog.lower() == schema.lower() else (schema, name)
            yield Table(name, own, (schema,), comment or "", "duckdb", kind, sql_name).with_keys(keys[schema, name])
