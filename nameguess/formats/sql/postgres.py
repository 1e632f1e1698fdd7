"""PostgreSQL's catalog, by queries that lock no table. SQLAlchemy's own wait for every table that is locked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.connection import Connection
from nameguess.formats.sql.dialects import DIALECTS
from nameguess.schema.table import Column, Key, KeyKind, Table

POSTGRES = DIALECTS["postgres"]
TYPE = "regexp_replace(format_type(atttypid, atttypmod), '.*[.]', '')"
"""A column's type without its schema, which shows or not with the session's search path."""

_KINDS = {"r": "table", "p": "table", "f": "foreign table", "m": "materialized view", "v": "view"}
_KEY_KINDS: dict[str, KeyKind] = {"p": "primary", "u": "unique", "f": "foreign"}
_TABLES = """
    SELECT c.oid, nspname, relname, relkind::text, obj_description(c.oid, 'pg_class')
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'f', 'm', 'v') AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND {}
    ORDER BY nspname, replace(relkind::text, 'p', 'r') <> 'r', relname"""
_COLUMNS = f"""
    SELECT attrelid, attname, {TYPE}, col_description(attrelid, attnum), attnotnull FROM pg_attribute
    WHERE attrelid = ANY('{{}}') AND attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum"""
_NAMES = """ARRAY(
    SELECT attname::text FROM pg_attribute WHERE attrelid = {0} AND attnum = ANY({1})
    ORDER BY array_position({1}, attnum))"""
# A key that points to a partitioned table is repeated for each partition.
_KEYS = f"""
    SELECT conrelid, contype::text, {_NAMES.format("conrelid", "conkey")}, nspname, relname,
        {_NAMES.format("confrelid", "confkey")}
    FROM pg_constraint k LEFT JOIN pg_class c ON c.oid = confrelid LEFT JOIN pg_namespace n ON n.oid = relnamespace
    WHERE conrelid = ANY('{{}}') AND contype IN ('p', 'u', 'f')
        AND NOT EXISTS (SELECT FROM pg_constraint whole WHERE whole.oid = k.conparentid AND whole.conrelid = k.conrelid)
    ORDER BY k.oid"""


def postgres_tables(connection: Connection, options: ReadOptions) -> list[Table]:
    with connection.transaction():
        listed = _list(connection, "true")
        wanted = {
            oid: table
            for oid, table in listed.items()
            if options.wants_schema(table.namespace[0]) and options.wants_table(table.name, table.namespace)
        }
        keys = defaultdict(list)
        for oid, kind, names, schema, target, target_names in connection.run(_KEYS.format(_array(wanted))):
            keys[oid].append(
                Key(_KEY_KINDS[kind], tuple(names), (schema, target) if target else (), tuple(target_names))
            )
        return _with_columns(connection, {oid: replace(t, keys=tuple(keys[oid])) for oid, t in wanted.items()})


def postgres_table(connection: Connection, name: Sequence[str]) -> list[Table]:
    """The table of that name, without its keys; nothing if there is none."""
    return _with_columns(connection, _list(connection, f"c.oid = {relation(name)}"))


def relation(name: Sequence[str]) -> str:
    return f"to_regclass({POSTGRES.literal(POSTGRES.quote(*name))})"


def comment_lock(name: Sequence[str], kind: str) -> str:
    """A statement that keeps out others' comments and migrations, but no reader or writer of rows.

    LOCK takes only tables, and for a view all that it reads. So the other kinds get a change that changes nothing.
    """
    quoted = POSTGRES.quote(*name)
    if kind == "table":
        return f"LOCK TABLE ONLY {quoted} IN SHARE UPDATE EXCLUSIVE MODE"
    if kind == "view":
        return f"ALTER VIEW {quoted} RESET (autovacuum_enabled)"
    return f"COMMENT ON COLUMN {quoted}.tableoid IS NULL"


def _list(connection: Connection, condition: str) -> dict[int, Table]:
    return {
        oid: Table(name, (), (schema,), comment or "", "postgres", _KINDS[kind], (schema, name))
        for oid, schema, name, kind, comment in connection.run(_TABLES.format(condition))
    }


def _with_columns(connection: Connection, tables: dict[int, Table]) -> list[Table]:
    targets = {
        (oid, name): key.target[-1] for oid, t in tables.items() for key in t.keys if key.target for name in key.columns
    }
    columns = defaultdict(list)
    for oid, name, kind, comment, not_null in connection.run(_COLUMNS.format(_array(tables))):
        target = targets.get((oid, name), "")
        columns[oid].append(Column(name, (), kind, comment or "", target, definition=kind, not_null=not_null))
    return [replace(table, columns=tuple(columns[oid])) for oid, table in tables.items()]


def _array(tables: dict[int, Table]) -> str:
    return "{" + ",".join(map(str, tables)) + "}"
