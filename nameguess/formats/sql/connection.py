"""Which database a URL or a file means, and what a connection to it can do."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from nameguess.errors import NameguessError, first_line
from nameguess.formats.sql.dialects import DIALECTS, Dialect, find_dialect
from nameguess.formats.sql.urls import is_url, redact

_FILE_URL = re.compile(r"(?:sqlite|duckdb)(?:\+\w+)?:///?([^?]*)")
_BUSY = {"55P03", "40P01", 1205, 1213, 1222}
_KINDS: dict[object, str] = {
    **dict.fromkeys(_BUSY, "another session has locked it"),
    **dict.fromkeys(["57014", 1969, 3024], "it took too long"),
    **dict.fromkeys(["42501", 1142, 1143, 229, 230], "permission denied"),
}


@dataclass(frozen=True)
class Address:
    name: str
    """Safe to show and to store."""
    dialect: Dialect
    url: str = field(default="", repr=False)
    path: Path | None = None

    @classmethod
    def of(cls, source: str | Path) -> "Address":
        text = str(source)
        if not is_url(text):
            return cls._of_file(Path(source), redact(text))
        if file := _FILE_URL.match(text):
            return cls._of_file(Path(file[1]), redact(text))
        scheme = re.split("[+:]", text)[0]
        if scheme.lower() in ("http", "https", "ftp", "s3", "gs", "file"):
            raise NameguessError(f"{redact(text)}: only databases are read by URL: give the path of a local file")
        if scheme == "jdbc":
            raise NameguessError(f"{redact(text)}: this is a JDBC URL: give one of the form postgresql://user@host/db")
        if re.match(r"[^/]*//[^:/]*:[^@]*@(?:[^?]*|[^=]*)@", text):  # the rest of the password would pass for a host
            raise NameguessError(f"this {scheme} URL has an @ in its password: write it as %40")
        return cls(redact(text), find_dialect(scheme) or Dialect(scheme), text)

    @classmethod
    def _of_file(cls, path: Path, name: str) -> "Address":
        try:
            with path.expanduser().open("rb") as file:
                head = file.read(16)
        except OSError as error:  # the path may be a mistyped URL
            raise NameguessError(f"{name}: {first_line(error)}") from None
        if head != b"SQLite format 3\0" and head[8:12] != b"DUCK":
            raise NameguessError(f"{name}: this is not a SQLite or DuckDB file")
        return cls(name, DIALECTS["duckdb" if head[8:12] == b"DUCK" else "sqlite"], path=path.expanduser().resolve())

    def error(self, doing: str, cause: BaseException, advice: str = "") -> NameguessError:
        """A driver's exception as one line without secrets. Raise it `from None`, or a traceback would show them."""
        cause = getattr(cause, "orig", None) or cause
        coded = len(cause.args) == 2 and isinstance(cause.args[0], int)
        reason = " ".join(first_line(Exception(redact(str(cause.args[1] if coded else cause), self.url))).split())
        return NameguessError(f"{self.name}: {doing}: {reason.rstrip('.')}{advice and '; '}{advice}")


def error_code(error: BaseException) -> str | int | None:
    """PostgreSQL's SQLSTATE, SQLite's name for the error, or another server's number."""
    cause = getattr(error, "orig", None) or error
    number = cause.args[0] if cause.args and isinstance(cause.args[0], int) else None
    return number or next(
        filter(None, (getattr(cause, n, None) for n in ("sqlstate", "pgcode", "sqlite_errorname"))), None
    )


def is_busy(error: BaseException) -> bool:
    return error_code(error) in _BUSY


def error_kind(error: BaseException) -> str:
    """Why a query of rows failed, without the driver's words, which may quote a cell."""
    code, cause = error_code(error), getattr(error, "orig", None) or error
    return _KINDS.get(code) or f"{type(cause).__name__} {code or ''}".strip()


class Connection(Protocol):
    address: Address

    @property
    def lost(self) -> bool:
        """Whether the server has gone away."""
        ...

    def run(self, sql: str) -> Sequence[Sequence[Any]]:
        """Run one statement as it stands, and return its rows."""
        ...

    def transaction(self, seconds: float | None = None) -> AbstractContextManager[None]:
        """A block that is committed if it succeeds, and whose query is cancelled after `seconds`."""
        ...

    def close(self) -> None: ...
