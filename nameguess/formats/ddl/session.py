"""Read the statements that bear on those after them."""

import re

from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.tokens import QUOTED, Phrase, Token

_OTHERS = ("ROLE", "WAREHOUSE", "SECONDARY")


def use(statement: Phrase, catalog: Catalog) -> None:
    """Follow the statements that choose where unqualified tables go."""
    if statement.sql.startswith("\\"):  # psql's \connect
        database = re.sub(r"""^.*dbname=|["']""", "", statement.sql.split(None, 1)[1]).split()[0]
        catalog.connect(Token(QUOTED, database, 0, 0))
        return
    verb = statement.take("USE", "CREATE OR REPLACE", "CREATE", "ALTER SESSION SET", "SET", "DATABASE")
    statement.take("TRANSIENT", "CURRENT")
    kind = statement.take("DATABASE", "CATALOG", "SCHEMA", "SEARCH_PATH", "CURRENT_SCHEMA", *_OTHERS)
    statement.take("IF NOT EXISTS", "=", "TO")
    dialect = statement.dialect.name
    if verb.startswith("CREATE") and dialect != "snowflake":
        if kind == "SCHEMA" and dialect != "mysql":
            statement.take("AUTHORIZATION")
            catalog.new_schema = statement.name()[-1:]
        return
    if kind in _OTHERS:
        return
    name = [part for part in statement.name() if part.text not in ("", "$user") and part.key != "DEFAULT"]
    if kind == "SEARCH_PATH" and not name and statement.take(","):
        name = statement.name()
    if len(name) == 1 and (kind in ("DATABASE", "CATALOG") or (not kind and dialect in ("tsql", "snowflake"))):
        catalog.database = name
    else:
        catalog.database, catalog.schema = name[:-1] or catalog.database, name[-1:]


def set_variable(statement: Phrase, catalog: Catalog) -> None:
    """`SET @text = N'...'`, in which Entity Framework hands over its comments."""
    if value := statement.after("="):
        catalog.variables[statement.peek(2).key] = value.peek()._replace(text=_joined(value))


def _joined(value: Phrase) -> str:
    text = value.string()
    while value.take("+"):
        text += value.string() or " " * bool(value.take("NCHAR (", "CHAR ("))
    return text
