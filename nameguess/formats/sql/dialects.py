"""How each database spells names and text."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nameguess.errors import NameguessError
from nameguess.schema.table import Table

LOCK_MILLISECONDS = 100
"""How long to wait for a table's lock. Others may have to queue behind us meanwhile."""

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})


@dataclass(frozen=True)
class Dialect:
    name: str
    """As sqlglot calls it. Empty for standard SQL."""
    quotes: str = '""'
    name_bytes: int | None = None
    comment_length: int | None = None
    fold: Callable[[str], str] = str
    """What the database makes of a name that has no quotes."""
    backslashes: bool = False
    """Whether a backslash starts an escape in a string."""
    preamble: tuple[str, ...] = ()
    """Settings that make the database read a script as it was written."""
    transactional: bool = False
    """Whether changes to the schema can be rolled back."""

    def quote(self, *parts: str) -> str:
        opening, closing = self.quotes[0], self.quotes[1]
        if self.name == "bigquery":
            return ".".join(opening + part.translate(_ESCAPES).replace("`", "\\`") + closing for part in parts)
        return ".".join(opening + part.replace(closing, closing * 2) + closing for part in parts)

    def literal(self, text: str) -> str:
        if self.backslashes:
            return f"'{text.translate(_ESCAPES)}'"
        if self.name == "postgres" and re.search(r"[\\\r\n]", text):  # whatever standard_conforming_strings says
            return "E'" + text.translate(_ESCAPES).replace("\\'", "''") + "'"
        return ("N'" if self.name == "tsql" else "'") + text.replace("'", "''") + "'"

    def script(self, statements: Sequence[str]) -> str:
        """A script for the database's own client."""
        if not statements:
            return ""
        text = "".join(statement + self._end(statement) for statement in (*self.preamble, *statements))
        # SQL*Plus would prompt for a variable at each ampersand, and hide what a block prints.
        return "SET DEFINE OFF\nSET SERVEROUTPUT ON\n" + text if self.name == "oracle" else text

    def _end(self, statement: str) -> str:
        if self.name == "oracle" and statement.endswith("END"):
            return ";\n/\n"
        return ";\nGO\n" if self.name == "tsql" else ";\n"


# The settings under which mysqldump writes a definition, no silent change to the data, and the shortest wait.
_MYSQL_SESSION = (
    "SET NAMES utf8mb4",
    "SET SESSION sql_mode = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES', time_zone = '+00:00', lock_wait_timeout = 1"
    " /*M!100304 , system_versioning_alter_history = KEEP */",
)
_KNOWN = (
    Dialect("postgres", '""', 63, fold=str.lower, preamble=("SET client_encoding = 'UTF8'",), transactional=True),
    Dialect("mysql", "``", 64, 1024, backslashes=True, preamble=_MYSQL_SESSION),
    Dialect("duckdb", transactional=True),
    Dialect("sqlite", transactional=True),
    Dialect("oracle", '""', 128, 1000, fold=str.upper),
    Dialect("tsql", "[]", 128, 1875, preamble=(f"SET LOCK_TIMEOUT {LOCK_MILLISECONDS}",), transactional=True),
    Dialect("snowflake", '""', 255, fold=str.upper, backslashes=True),
    Dialect("bigquery", "``", 300, 1024, backslashes=True),
    Dialect("redshift", '""', 127, fold=str.lower, backslashes=True, transactional=True),
)
DIALECTS = {dialect.name: dialect for dialect in _KNOWN}
STANDARD = Dialect("")
_READ_ONLY = {
    **{name: Dialect(name, "``", backslashes=True) for name in ("hive", "spark", "databricks", "clickhouse")},
    "teradata": Dialect("teradata"),
    "db2": Dialect("db2", fold=str.upper),
}
"""Their scripts are read, but none is written to be run on them."""
_ALIASES = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "sqlserver": "tsql"}


def find_dialect(name: str) -> Dialect | None:
    return DIALECTS.get(_ALIASES.get(name.lower(), name.lower()))


def dialect_named(name: str) -> Dialect:
    if dialect := find_dialect(name):
        return dialect
    if name.lower() in _READ_ONLY:
        raise NameguessError(f"{name} is only read: comments and views are written for {', '.join(DIALECTS)}")
    raise NameguessError(f"unknown dialect {name!r}: choose from {', '.join([*DIALECTS, *_READ_ONLY])}")


def script_dialect(name: str) -> Dialect:
    """Any dialect whose scripts can be read."""
    return _READ_ONLY.get(name.lower()) or dialect_named(name)


def output_dialect(name: str | None, tables: Iterable[Table]) -> Dialect:
    """The dialect that was named, or else the one that the tables came in."""
    names = {name} if name else {table.dialect for table in tables}
    if len(names) != 1 or "" in names:
        raise NameguessError(f"the input does not tell which SQL to write: give --dialect ({', '.join(DIALECTS)})")
    return dialect_named(names.pop())
