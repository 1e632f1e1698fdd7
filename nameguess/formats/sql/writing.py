"""Make planned changes in a database, table by table, each only if its column is still as it was read."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from nameguess.errors import NameguessError
from nameguess.formats.sql.comments import by_statement, comment_statement
from nameguess.formats.sql.connection import Connection, error_code, is_busy
from nameguess.formats.sql.database import read_again
from nameguess.formats.sql.mysql import lock_table
from nameguess.formats.sql.plan import Change, Plan, Skip, by_table, places
from nameguess.formats.sql.postgres import comment_lock
from nameguess.schema.table import Table

PAUSES = (1.0, 3.0)
"""The seconds before each further try at the tables that were busy."""

_NEEDS_A_COPY = (1845, 1846)
_LOCK_TIMED_OUT = 1969


@dataclass
class Outcome(Plan):
    """A plan, or after writing, the part of it that was carried out."""

    left: list[tuple[Change, Skip]] = field(default_factory=list)
    """Changes that were due, but that what the database now holds has ruled out."""
    undo: Path | None = None
    record: Path | None = None


class Writer:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.dialect = connection, connection.address.dialect
        self.written: list[Change] = []
        self.unsure: list[Change] = []
        """What was under way when the connection was lost or the run interrupted."""
        self.left: list[tuple[Change, Skip]] = []
        self.problems: list[NameguessError] = []

    def write(self, changes: list[Change]) -> None:
        """Each table is a transaction, so that locks never pile up and no table can hold back the rest."""
        waiting = [changes] if self.dialect.name == "duckdb" else by_table(changes)
        for pause in (*PAUSES, None):
            waiting = [batch for batch in waiting if not self._settle(batch, last=pause is None)]
            time.sleep(pause if pause and waiting else 0)

    def _settle(self, batch: list[Change], last: bool) -> bool:
        """Whether the batch needs no further try."""
        table, written, left = batch[0].table, len(self.written), len(self.left)
        self.unsure = batch
        try:
            with self._locking(table):
                now = {place: column or t for place, (t, column) in places(read_again(self.connection, table)).items()}
                self.left += [(change, Skip.CHANGED) for change in batch if not change.fits(now.get(change.location))]
                fitting = [change for change in batch if change.fits(now.get(change.location))]
                for part in by_statement(fitting, self.dialect):
                    self._run(part)
        except BaseException as error:
            if self.dialect.transactional:
                del self.written[written:]
            if self.connection.lost or not isinstance(error, Exception):
                raise
            busy = is_busy(error) or error_code(error) == _LOCK_TIMED_OUT
            if busy and not last and len(self.written) == written:
                del self.left[left:]
                self.unsure = []
                return False
            cause = Exception("another session has locked it") if busy else error
            doing = f"cannot comment on {'.'.join(table.sql_name) if len(by_table(batch)) == 1 else 'its tables'}"
            self.problems.append(self.connection.address.error(doing, cause, "run again later" if busy else ""))
        self.unsure = []
        return True

    def _run(self, part: list[Change]) -> None:
        try:
            self.connection.run(comment_statement(part, self.dialect))
            self.written += part
        except Exception as error:
            if self.dialect.name != "mysql" or error_code(error) not in _NEEDS_A_COPY:
                raise
            if len(part) == 1:
                self.left.append((part[0], Skip.COPY))
            else:
                self._run(part[: len(part) // 2])
                self._run(part[len(part) // 2 :])

    @contextmanager
    def _locking(self, table: Table) -> Iterator[None]:
        with self.connection.transaction():
            if self.dialect.name == "postgres":
                self.connection.run(comment_lock(table.sql_name, table.kind))
            elif self.dialect.name == "mysql":
                self.connection.run("SET SESSION wait_timeout = 10")  # the server frees the table if we fall silent
                self.connection.run(lock_table(table.sql_name))
            try:
                yield
            finally:
                if self.dialect.name == "mysql" and not self.connection.lost:
                    self.connection.run("UNLOCK TABLES")
