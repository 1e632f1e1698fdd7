"""The DuckDB file. One process at a time may have it open, so each use is one short transaction."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing

FORMAT = 1

Row = dict[str, Any]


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

    def lock(self, name: str) -> FileLock:
        """A lock shared by all processes that use this folder. The system frees it if its holder is killed."""
        try:
            (self.folder / "locks").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise NameguessError(
                f"{self.folder}: cannot work in it: {first_line(error)}; set NAMEGUESS_RUNS to another folder"
            ) from error
        return FileLock(self.folder / "locks" / name)

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.lock("store"):
            if not self.path.exists():
                self._create()
            with self._connect(read_only) as connection:
                self._check_format(connection)
                connection.begin()
                yield connection
                connection.commit()

    def query(self, sql: str, *parameters: object) -> list[Row]:
        with self.transaction(read_only=True) as connection:
            rows: list[Row] = connection.execute(sql, parameters).to_arrow_table().to_pylist()
        return rows

    def _create(self) -> None:
        with replacing(self.path) as draft, duckdb.connect(draft) as connection:
            connection.execute(Path(__file__).with_name("schema.sql").read_text("utf-8"))
            connection.execute("INSERT INTO format VALUES (?)", [FORMAT])

    def _connect(self, read_only: bool) -> duckdb.DuckDBPyConnection:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                return duckdb.connect(self.path, read_only=read_only, config={"autoinstall_known_extensions": False})
            except duckdb.Error as error:
                if "Could not set lock" not in str(error):
                    raise NameguessError(f"{self.path}: cannot open the store: {first_line(error)}") from error
                if time.monotonic() > deadline:
                    raise NameguessError(f"{self.path}: another program keeps it open; close it there") from error
                time.sleep(0.2)

    def _check_format(self, connection: duckdb.DuckDBPyConnection) -> None:
        try:
            [(version,)] = connection.execute("SELECT version FROM format").fetchall()
        except (duckdb.Error, ValueError) as error:
            raise NameguessError(f"{self.path}: not a nameguess store; move it away") from error
        if version != FORMAT:
            raise NameguessError(
                f"{self.path}: its format is {version} and this nameguess reads {FORMAT}; "
                "use the version that made it, or set NAMEGUESS_RUNS to a new folder"
            )
