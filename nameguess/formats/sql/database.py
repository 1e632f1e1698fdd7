"""Read the tables of a database: a SQLAlchemy URL, or a SQLite or DuckDB file."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.alchemy import AlchemyConnection
from nameguess.formats.sql.bigquery import bigquery_table, bigquery_tables
from nameguess.formats.sql.connection import Address, Connection
from nameguess.formats.sql.duck import DuckConnection, duck_tables
from nameguess.formats.sql.postgres import postgres_table, postgres_tables
from nameguess.formats.sql.reflection import describe, reflect
from nameguess.formats.sql.sampling import with_samples
from nameguess.schema.table import Table


def read_database(source: str | Path, options: ReadOptions, on_error: ErrorHandler = fail) -> list[Table]:
    address, problems = Address.of(source), list[NameguessError]()
    with connect(address) as connection:
        tables = list(_tables(connection, options, problems.append))
        if options.sample:
            tables = with_samples(connection, tables, problems.append)
    for problem in problems:
        on_error(problem)
    if not tables and not problems and not (options.schemas or options.tables):
        raise NameguessError(f"{address.name}: it has no table that this user can see")
    return tables


def _tables(connection: Connection, options: ReadOptions, on_error: ErrorHandler) -> Iterable[Table]:
    if not isinstance(connection, AlchemyConnection):
        return duck_tables(connection, options)
    if connection.address.dialect.name == "postgres":
        return postgres_tables(connection, options)
    return (bigquery_tables if connection.address.dialect.name == "bigquery" else reflect)(
        connection, options, on_error
    )


def read_again(connection: Connection, table: Table) -> list[Table]:
    """What is there now, inside the caller's transaction. Of a DuckDB file, that is every table."""
    if not isinstance(connection, AlchemyConnection):
        return list(duck_tables(connection, ReadOptions()))
    if table.dialect == "postgres":
        return postgres_table(connection, table.sql_name)
    return (
        [bigquery_table(connection, table.sql_name)] if table.dialect == "bigquery" else describe(connection, [table])
    )


@contextmanager
def connect(address: Address, write: bool = False) -> Iterator[Connection]:
    """Whatever goes wrong with the connection comes out as one line that holds no password."""
    kind = DuckConnection if address.dialect.name == "duckdb" else AlchemyConnection
    doing = "cannot open it" if address.path else "cannot connect"
    try:
        with closing(kind(address, write)) as connection:
            doing = "cannot write" if write else "cannot read it"
            yield connection
    except NameguessError:
        raise
    except Exception as error:
        lost = getattr(error, "connection_invalidated", False)
        raise address.error(doing, error, "run again when it is back" if lost else "") from None
