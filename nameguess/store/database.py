"""The DuckDB file. One process at a time may have it open, so each use is one short transaction."""

import errno
import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing

FORMAT = 2

_MIGRATIONS = {  # from each earlier format to the next
    1: """
        ALTER TABLE catalog ADD old_label TEXT;
        ALTER TABLE catalog ADD reason TEXT;
        ALTER TABLE catalog ADD missing_since TIMESTAMP;
    """,
}

Row = dict[str, Any]

_log = logging.getLogger(__name__)
_PAUSE = 0.2
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR)


def working_folder() -> Path:
    """Where the store, the stages' outputs and the published models are kept."""
    return Path(os.environ.get("NAMEGUESS_RUNS") or "runs").expanduser().resolve()


@dataclass(frozen=True)
class Store:
    folder: Path = field(default_factory=working_folder)
    patience: float = 600
    """How many seconds to wait for another program, such as a SQL shell, to close the file."""

    @property
    def path(self) -> Path:
        return self.folder / "nameguess.duckdb"

    @contextmanager
    def disk_errors(self) -> Iterator[None]:
        """Name the cause when the disk is full or may not be written."""
        try:
            yield
        except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            if isinstance(error, OSError) and error.errno not in _DISK_ERRORS:
                raise
            raise NameguessError(
                f"{getattr(error, 'filename', None) or self.folder}: {first_line(error)}; "
                "mend that and run again, or set NAMEGUESS_RUNS to another folder"
            ) from error

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """A lock shared by all processes that use this folder. The system frees it if its holder is killed."""
        with self.disk_errors():
            (self.folder / "locks").mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / "locks" / name, blocking=wait)
            try:
                lock.acquire(timeout=5)
            except Timeout:
                if not wait:
                    raise
                _log.warning("Waiting for another process, which holds the lock %s", name)
                lock.acquire()
            try:
                yield
            finally:
                lock.release()

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
        for attempt in range(round(self.patience / _PAUSE) + 1):
            with self.lock("store"):
                if connection := self._open(read_only):
                    with connection:
                        connection.begin()
                        yield connection
                        connection.commit()
                    return
            if attempt == 5:
                _log.warning("Waiting for another program to close %s", self.path)
            time.sleep(_PAUSE)
        raise NameguessError(f"{self.path}: another program keeps it open; close it there, and run again")

    def query(self, sql: str, *parameters: object) -> list[Row]:
        with self.transaction(read_only=True) as connection:
            result = connection.execute(sql, parameters)
            names = [name for name, *_ in result.description]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def _create(self) -> None:
        with replacing(self.path) as draft, duckdb.connect(draft) as connection:
            connection.execute(Path(__file__).with_name("schema.sql").read_text("utf-8"))
            connection.execute("INSERT INTO format VALUES (?)", [FORMAT])

    def _open(self, read_only: bool) -> duckdb.DuckDBPyConnection | None:
        """In today's format, to which an earlier one is brought in one transaction."""
        if not (connection := self._connect(read_only)):
            return None
        with ExitStack() as unless_current:
            unless_current.enter_context(connection)
            if (version := self._format(connection)) == FORMAT:
                unless_current.pop_all()
                return connection
        if not (connection := self._connect(read_only=False)):
            return None
        with connection:
            connection.execute(f"BEGIN; {_MIGRATIONS[version]} UPDATE format SET version = version + 1; COMMIT")
        return self._open(read_only)

    def _connect(self, read_only: bool) -> duckdb.DuckDBPyConnection | None:
        """`None` while another program has the file open."""
        if not self.path.exists():
            self._create()
        try:
            return duckdb.connect(self.path, read_only=read_only, config={"autoinstall_known_extensions": False})
        except duckdb.Error as error:
            if "Could not set lock" in str(error):
                return None
            raise NameguessError(f"{self.path}: cannot open the store: {first_line(error)}") from error

    def _format(self, connection: duckdb.DuckDBPyConnection) -> int:
        try:
            [(version,)] = connection.execute("SELECT version FROM format").fetchall()
        except (duckdb.Error, ValueError) as error:
            raise NameguessError(f"{self.path}: not a nameguess store; move it away") from error
        if version not in (FORMAT, *_MIGRATIONS):
            raise NameguessError(
                f"{self.path}: its format is {version} and this nameguess reads {FORMAT}; "
                "use the version that made it, or set NAMEGUESS_RUNS to a new folder"
            )
        return int(version)
