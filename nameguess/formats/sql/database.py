"""Read the tables of a database: a SQLAlchemy URL, or a SQLite or DuckDB file."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.alchemy import AlchemyConnection
from nameguess.formats.sql.connection import Address, Connection
from nameguess.formats.sql.duck import DuckConnection, duck_tables
from nameguess.formats.sql.reflection import reflect
from nameguess.formats.sql.sampling import with_sample
from nameguess.schema.table import Table


def read_database(source: str | Path, options: ReadOptions, on_error: ErrorHandler = fail) -> list[Table]:
    address, problems = Address.of(source), list[NameguessError]()
    with connect(address) as connection:
        if isinstance(connection, AlchemyConnection):
            tables = list(reflect(connection, options, problems.append))
        else:
            tables = list(duck_tables(connection, options))
        for i, table in enumerate(tables if options.sample else ()):
            try:
                tables[i] = with_sample(connection, table)
            except Exception as error:  # drivers share no base class
                if connection.lost:
                    raise
                doing = f"cannot sample {'.'.join(table.sql_name)}"
                problems.append(address.error(doing, error, "its names are still read, and --no-sample skips values"))
    for problem in problems:
        on_error(problem)
    if not tables and not problems and not (options.schemas or options.tables):
        raise NameguessError(f"{address.name}: it has no table that this user can see")
    return tables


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
