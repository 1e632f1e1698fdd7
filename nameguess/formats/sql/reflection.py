"""Ask a database for its tables, many at a time."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind

from nameguess.errors import ErrorHandler
from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.create import create_table
from nameguess.formats.ddl.tokens import Phrase
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.alchemy import AlchemyConnection
from nameguess.schema.table import Column, Key, Table

BATCH = 500
_SYSTEM_SCHEMAS = {
    "mysql": {"mysql", "performance_schema", "sys"},
    "tsql": {"sys", "guest"},
}


def reflect(connection: AlchemyConnection, options: ReadOptions, on_error: ErrorHandler) -> Iterator[Table]:
    size = 1 if connection.address.dialect.name == "mysql" else BATCH
    for schema in _schemas(connection, options):
        try:
            with connection.transaction():
                listed = _list(connection, schema)
        except sa.exc.SQLAlchemyError as error:
            if connection.lost:
                raise
            on_error(connection.address.error(f"cannot list the tables of {schema or 'the file'}", error))
            continue
        wanted = [table for table in listed if options.wants_table(table.name, table.namespace)]
        for start in range(0, len(wanted), size):
            yield from _describe_or_halve(connection, wanted[start : start + size], on_error)


def _schemas(connection: AlchemyConnection, options: ReadOptions) -> Sequence[str | None]:
    dialect, default = connection.address.dialect.name, connection.alchemy.dialect.default_schema_name
    if dialect == "sqlite":
        return [None]
    if dialect in ("mysql", "oracle") and default and not options.schemas:  # there, a schema is a whole database
        return [default]
    with connection.transaction():
        names = sa.inspect(connection.alchemy).get_schema_names()
    system = {"information_schema", *_SYSTEM_SCHEMAS.get(dialect, ())}
    return [name for name in names if options.wants_schema(name) and name.lower() not in system]


def _list(connection: AlchemyConnection, schema: str | None) -> list[Table]:
    """The schema's tables and views, as yet without columns."""
    inspector, tables = sa.inspect(connection.alchemy), []
    listers: dict[str, Callable[[str | None], list[str]]] = {
        "table": inspector.get_table_names,
        "materialized view": inspector.get_materialized_view_names,
        "view": inspector.get_view_names,
    }
    namespace = (_stored(connection, schema),) if schema else ()
    for kind, lister in listers.items():
        with suppress(NotImplementedError):
            for name in sorted(_stored(connection, name) for name in lister(schema)):
                tables.append(Table(name, (), namespace, "", connection.address.dialect.name, kind, (*namespace, name)))
    if connection.address.dialect.name == "sqlite":  # a full-text or spatial index keeps its data in shadow tables
        shadows = {row[1] for row in connection.run("PRAGMA table_list") if row[2] == "shadow"}
        return [table for table in tables if table.name not in shadows]
    return tables


def describe(connection: AlchemyConnection, tables: Sequence[Table]) -> list[Table]:
    """Some tables of one schema, with the columns and comments that they have now."""
    if connection.address.dialect.name == "mysql":
        return [_describe_mysql(connection, table) for table in tables]
    with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
        return list(_describe(connection, tables))


def _describe_or_halve(connection: AlchemyConnection, tables: list[Table], on_error: ErrorHandler) -> list[Table]:
    """If a batch fails, its halves are tried, until the tables at fault stand alone."""
    try:
        with connection.transaction():
            return describe(connection, tables)
    except (sa.exc.SQLAlchemyError, LookupError, ValueError) as error:
        if connection.lost:
            raise
        cause = error
    if len(tables) == 1:
        on_error(connection.address.error(f"cannot read {'.'.join(tables[0].sql_name)}", cause))
        return []
    halves = tables[: len(tables) // 2], tables[len(tables) // 2 :]
    return [table for half in halves for table in _describe_or_halve(connection, half, on_error)]


def _describe(connection: AlchemyConnection, tables: Sequence[Table]) -> Iterator[Table]:
    inspector, dialect = sa.inspect(connection.alchemy), connection.alchemy.dialect
    schema = _reported(dialect, tables[0].namespace[0]) if tables[0].namespace else None
    names = [_reported(dialect, table.name) for table in tables]
    which: dict[str, Any] = {"schema": schema, "filter_names": names, "kind": ObjectKind.ANY}
    columns, keys = inspector.get_multi_columns(**which), _keys(connection, which)
    comments = inspector.get_multi_table_comment(**which) if dialect.supports_comments else {}
    for name, table in zip(names, tables, strict=True):
        if (schema, name) not in columns:
            raise LookupError("the database does not tell its columns")
        own = (
            Column(
                _stored(connection, column["name"]),
                type=_type_name(column["type"], dialect),
                comment=column.get("comment") or "",
                not_null=not column["nullable"],
            )
            for column in columns[schema, name]
        )
        comment = comments[schema, name]["text"] if (schema, name) in comments else ""
        yield replace(table, columns=tuple(own), comment=comment or "").with_keys(keys[name])


def _keys(connection: AlchemyConnection, which: dict[str, Any]) -> dict[str, list[Key]]:
    inspector, keys = sa.inspect(connection.alchemy), {name: list[Key]() for name in which["filter_names"]}

    def stored(names: Sequence[str | None]) -> tuple[str, ...]:
        return tuple(_stored(connection, name) for name in names if name)

    for (_, name), primary in inspector.get_multi_pk_constraint(**which).items():
        keys[name] += [Key("primary", columns)] if (columns := stored(primary["constrained_columns"])) else []
    with suppress(NotImplementedError):
        for (_, name), uniques in inspector.get_multi_unique_constraints(**which).items():
            keys[name] += (Key("unique", stored(key["column_names"])) for key in uniques)
    for (_, name), foreigns in inspector.get_multi_foreign_keys(**which).items():
        for key in foreigns:
            target = stored([key["referred_schema"], key["referred_table"]])
            keys[name].append(
                Key("foreign", stored(key["constrained_columns"]), target, stored(key["referred_columns"]))
            )
    return keys


def _describe_mysql(connection: AlchemyConnection, table: Table) -> Table:
    """Only SHOW CREATE TABLE tells all of a column's definition. SQLAlchemy's reading of it can miss a comment."""
    dialect = connection.address.dialect
    name = dialect.quote(*table.sql_name)
    if table.kind == "view":
        rows = connection.run(f"SHOW FULL COLUMNS FROM {name}")
        return replace(table, columns=tuple(Column(row[0], type=row[1], comment=row[8]) for row in rows))
    connection.run("SET character_set_results = binary")  # a binary default comes as raw bytes
    try:
        sql = connection.run(f"SHOW CREATE TABLE {name}")[0][1]
    finally:
        if not connection.lost:
            connection.run("SET character_set_results = utf8mb4")
    text = sql if isinstance(sql, str) else sql.decode(errors="replace")
    draft = create_table(Phrase.of(text, dialect), Catalog(dialect))
    if not draft:
        raise LookupError("the database does not tell its columns")
    made = draft.table()
    return replace(table, columns=made.columns, comment=made.comment, keys=made.keys)


def _stored(connection: AlchemyConnection, name: str) -> str:
    """SQLAlchemy reports the upper-case names of Oracle and Snowflake in lower case."""
    dialect = connection.alchemy.dialect
    return str(dialect.denormalize_name(name) if dialect.requires_name_normalize else name)


def _reported(dialect: sa.Dialect, name: str) -> str:
    return dialect.normalize_name(name) if dialect.requires_name_normalize else name


def _type_name(kind: sa.types.TypeEngine[Any], dialect: sa.Dialect) -> str:
    try:
        return kind.compile(dialect)
    except sa.exc.CompileError:  # a type that SQLAlchemy does not know
        return ""
