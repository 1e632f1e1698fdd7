"""A connection through SQLAlchemy, which cannot write unless it is asked to."""

import math
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from nameguess.errors import NameguessError, needs_extra
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.dialects import LOCK_MILLISECONDS

WAIT_SECONDS = 10
"""How long to wait for a server to answer a connection."""

_DRIVERS = {"postgres": "postgresql+psycopg", "mysql": "mysql+pymysql", "tsql": "mssql+pymssql"}
_ASYNC_DRIVERS = ("+asyncpg", "+psycopg_async", "+aiomysql", "+asyncmy")
_EXTRAS = {"psycopg": "postgres", "pymysql": "mysql", "pymssql": "mssql", "oracledb": "oracle"}
_PLUGINS = {"snowflake": "snowflake-sqlalchemy", "bigquery": "sqlalchemy-bigquery", "redshift": "sqlalchemy-redshift"}


class AlchemyConnection:
    def __init__(self, address: Address, write: bool = False) -> None:
        self.address, self.write, self._deadline = address, write, math.inf
        self.alchemy = _engine(address).connect().execution_options(no_parameters=True)
        for setting in address.dialect.preamble:
            self.run(setting)
        if address.dialect.name == "mysql" and not write:
            self.run("SET SESSION TRANSACTION READ ONLY")
        self.alchemy.commit()

    @property
    def lost(self) -> bool:
        """Once it is, stop: SQLAlchemy would quietly connect again, without the settings above."""
        return self.alchemy.invalidated

    def run(self, sql: str) -> Sequence[Sequence[Any]]:
        try:
            result = self.alchemy.exec_driver_sql(sql)
            return result.all() if result.returns_rows else []
        except sa.exc.OperationalError as error:
            if getattr(error.orig, "sqlite_errorname", "") == "SQLITE_INTERRUPT" and not self._is_late():
                raise KeyboardInterrupt from None  # SQLite swallows it in the progress handler
            raise

    @contextmanager
    def transaction(self, seconds: float | None = None) -> Iterator[None]:
        with self.alchemy.begin():
            self._limit(seconds or 0)
            if self.address.dialect.name in ("postgres", "oracle", "redshift") and not self.write:
                self.run("SET TRANSACTION READ ONLY")
            yield

    def close(self) -> None:
        self.alchemy.close()

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _limit(self, seconds: float) -> None:
        driver: Any = self.alchemy.connection.driver_connection
        milliseconds, whole, self._deadline = int(seconds * 1000), math.ceil(seconds), time.monotonic() + seconds
        match self.address.dialect.name:
            case "postgres":  # LOCAL, because a pooler may hand the session to others
                self.run(
                    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"  # a query sees what was done during a wait
                    f" SET LOCAL statement_timeout = {milliseconds}; SET LOCAL lock_timeout = {LOCK_MILLISECONDS}"
                )
            case "redshift":
                self.run(f"SET LOCAL statement_timeout = {milliseconds}")
            case "mysql":
                mariadb = getattr(self.alchemy.dialect, "is_mariadb", False)
                limit = f"max_statement_time = {seconds}" if mariadb else f"max_execution_time = {milliseconds}"
                self.run(f"SET SESSION {limit}")
            case "sqlite":
                driver.set_progress_handler(self._is_late if seconds else None, 10_000)
            case "oracle":
                driver.call_timeout = milliseconds
            case "tsql" if self.alchemy.dialect.driver == "pymssql":
                driver._conn.query_timeout = whole
            case "tsql":
                driver.timeout = whole
            case "snowflake":
                self.run(f"ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = {whole}")


def _engine(address: Address) -> sa.Engine:
    if path := address.path:
        return sa.create_engine("sqlite://", creator=lambda: _open_sqlite(path), poolclass=sa.NullPool)
    url = sa.make_url(address.url)
    if "+" not in url.drivername or url.drivername.endswith(_ASYNC_DRIVERS):  # as copied from an application
        url = url.set(drivername=_DRIVERS.get(address.dialect.name, url.drivername))
    try:
        driver = url.get_driver_name()
        url = url.update_query_dict({k: str(v) for k, v in _timeouts(driver).items() if k not in url.query})
        extra: AbstractContextManager[None] = needs_extra(_EXTRAS[driver]) if driver in _EXTRAS else nullcontext()
        with extra:
            return sa.create_engine(url, poolclass=sa.NullPool)
    except ModuleNotFoundError as error:
        fix = f"install {error.name}, or leave +{driver} out of the URL"
    except sa.exc.NoSuchModuleError:
        fix = f"install {_PLUGINS.get(url.drivername, 'its SQLAlchemy plug-in')}, or check the URL"
    raise NameguessError(f"{address.name}: there is no driver for {url.drivername}: {fix}")


def _timeouts(driver: str) -> dict[str, int]:
    """By default, these drivers wait for hours on a server that has fallen silent."""
    if driver in ("psycopg", "psycopg2"):
        silence = {"keepalives_idle": WAIT_SECONDS, "keepalives_interval": WAIT_SECONDS, "tcp_user_timeout": 60_000}
        return {"connect_timeout": WAIT_SECONDS, **silence}
    if driver == "pymysql":
        return {"connect_timeout": WAIT_SECONDS, "read_timeout": 60}
    return {}


def _open_sqlite(path: Path) -> sqlite3.Connection:
    with path.open("rb") as file:
        write_ahead = file.read(19)[18:] == b"\2"
    # Even a reader would create the log of a database in WAL mode. Without a log, the file has everything.
    at_rest = write_ahead and not Path(f"{path}-wal").exists()
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={at_rest:d}", uri=True)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection
