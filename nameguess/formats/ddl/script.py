"""Read the tables of a `.sql` file: a schema written by people, or a database's dump."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.ddl.alter import (
    add_rows,
    alter_table,
    comment_on,
    drop_tables,
    extended_property,
    rename_tables,
    sp_rename,
    use,
)
from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.create import create_table
from nameguess.formats.ddl.statements import Statement, UnclosedError, first_rows, statements
from nameguess.formats.ddl.tokens import Phrase
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import decode, naming_errors, read_whole
from nameguess.formats.sql.dialects import DIALECTS, STANDARD, Dialect, dialect_named
from nameguess.schema.table import SAMPLE_ROWS, Table

_BANNERS = {"postgres": r"^-- PostgreSQL database", "mysql": r"^-- (MySQL|MariaDB|phpMyAdmin SQL) dump"}
_SIGNS = {
    "sqlite": r"^PRAGMA |\bWITHOUT ROWID\b|\bINTEGER (NOT NULL )?PRIMARY KEY AUTOINCREMENT\b",
    "tsql": r"^GO[ \t]*$|\[dbo\]|\bdbo\.|\bsp_addextendedproperty\b|\bN?VARCHAR\(MAX\)|\bTABLE \[",
    "oracle": r"\bN?VARCHAR2\b|\bPCTFREE \d",
    "snowflake": r"\bTIMESTAMP_[NL]TZ\b|\(16777216\)|\bNUMBER\(38, ?0\)|\bTRANSIENT TABLE\b",
    "bigquery": r"\b(INT64|FLOAT64)\b|\b(STRUCT|ARRAY)<|\bOPTIONS ?\(\s*description\b",
    "mysql": r"\bENGINE ?=|\bAUTO_INCREMENT\b|\bTABLE (IF NOT EXISTS )?`|^DELIMITER |^[ \t]*KEY \w+ ?\([a-z`]",
    "duckdb": r"\bSTRUCT\(|\bHUGEINT\b",
    "postgres": r"\b(BIG)?SERIAL\b|\b(JSONB|BYTEA|TIMESTAMPTZ|plpgsql)\b|::regclass\b|\bFROM stdin;",
}
_READERS = {
    r"CREATE\s+(?:(?:ALGORITHM|DEFINER)\s*=\s*\S+\s+|(?!ON\s|AS\s|FOR\s)\w+\s+){0,7}?(?:TABLE|VIEW)\b": create_table,
    r"ALTER\s+(?:\w+\s+)?(?:TABLE|VIEW)\b": alter_table,
    r"DROP\s+(?:MATERIALIZED\s+|FOREIGN\s+)?(?:TABLE|VIEW)\b": drop_tables,
    r"RENAME\s+TABLE\b": rename_tables,
    r"COMMENT\s+(?:IF\s+EXISTS\s+)?ON\s+(?:COLUMN|(?:MATERIALIZED\s+|FOREIGN\s+)?(?:TABLE|VIEW))\b": comment_on,
    r"EXEC(?:UTE)?\s+[\w.\[\]]*sp_(?:add|update)extendedproperty": extended_property,
    r"EXEC(?:UTE)?\s+[\w.\[\]]*sp_rename\]?\s+N?'": sp_rename,
    r"USE\s|SET\s+search_path|ALTER\s+SESSION\s+SET\s+CURRENT_SCHEMA": use,
    r"CREATE\s+(?:\w+\s+){0,3}(?:SCHEMA|DATABASE)\s": use,
}
_ROWS = re.compile(r"(?is)(?:INSERT|REPLACE|COPY)\s.{1,300}?(?=\(|\sVALUES\b|\sFROM\b)")
_LONGEST_ROWS = 100_000
_PART = r"^[ \t]*--[ \t]*(?:migrate:|\+goose |\+migrate )"
_ROLLBACK = re.compile(rf"(?ims){_PART}down\b.*?(?={_PART}up\b|\Z)")
"""The part of a dbmate, goose or sql-migrate migration that undoes it."""


def read_ddl(path: Path, options: ReadOptions, on_error: ErrorHandler = fail, shown: str = "") -> list[Table]:
    """`shown` is the file's name in messages, if its path would mean nothing to the user."""
    shown = shown or str(path)
    with naming_errors(shown):
        text = re.sub(r"\r\n?", "\n", _text(path, options.encoding))
    text = _ROLLBACK.sub(lambda part: "\n" * part[0].count("\n"), text)
    named = dialect_named(options.dialect) if options.dialect else None
    dialect = _dialect_by(_BANNERS, text[:1000]) or named or _dialect_by(_SIGNS, text[:200_000]) or STANDARD
    hint = "" if named else f"; it was read as {dialect.name or 'standard SQL'}, and --dialect names another"
    catalog, inserts, counted, line = Catalog(dialect), Counter[tuple[object, ...]](), 0, 1

    def report(start: int, problem: str) -> None:
        nonlocal counted, line
        counted, line = start, line + text.count("\n", counted, start)
        on_error(NameguessError(f"{shown}, line {line}: {' '.join(problem.split())}{hint}"))

    try:
        for statement in statements(text, dialect):
            if rows := _ROWS.match(statement.sql):
                inserts[target := (*catalog.database, *catalog.schema, rows[0])] += 1
                if options.sample and inserts[target] <= SAMPLE_ROWS:
                    _sample(statement, catalog)
                continue
            try:
                _read(statement.sql, catalog)
            except ValueError as error:
                opening = " ".join(re.split(r"[(\n']", statement.sql[:80])[0].split())
                report(statement.start, f"cannot read {opening}: {error}")
    except UnclosedError as error:
        report(error.start, f"{error}, so the rest is not read")
    if not catalog.drafts:
        raise NameguessError(f"{shown}: it has no CREATE TABLE or CREATE VIEW that can be read{hint}")
    drafts = (d for d in catalog.drafts.values() if d.columns and options.wants_schema("".join(d.written[-2:-1])))
    return options.select([draft.table() for draft in drafts])


def _text(path: Path, encoding: str | None) -> str:
    data = read_whole(path, "dump the schema without its data")
    if not encoding and re.search(rb"/\*!\d+ SET NAMES utf8", data[:2000]):
        return data.decode("utf-8-sig", errors="replace")  # mysqldump writes BLOBs as raw bytes
    return decode(data, encoding)


def _dialect_by(patterns: dict[str, str], text: str) -> Dialect | None:
    """The dialect with the most signs in `text`."""
    signs = {name: {found[0].upper() for found in re.finditer(f"(?im){sign}", text)} for name, sign in patterns.items()}
    best = max(signs, key=lambda name: len(signs[name]))
    return DIALECTS[best] if signs[best] else None


def _read(sql: str, catalog: Catalog) -> None:
    for opening, reader in _READERS.items():
        if re.match(opening, sql, re.IGNORECASE):
            reader(Phrase.of(sql, catalog.dialect), catalog)
            return


def _sample(statement: Statement, catalog: Catalog) -> None:
    """Rows are only context, so those that are huge or hard to read are passed over."""
    with suppress(ValueError):
        if len(sql := first_rows(statement.sql, catalog.dialect)) <= _LONGEST_ROWS:
            add_rows(Phrase.of(sql, catalog.dialect), catalog, statement.data)
