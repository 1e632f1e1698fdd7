"""The statements that set comments, in each dialect."""

from collections.abc import Sequence
from itertools import groupby

from nameguess.errors import NameguessError
from nameguess.formats.sql.dialects import Dialect, output_dialect
from nameguess.formats.sql.mysql import with_comment
from nameguess.formats.sql.plan import Change, Skip, make_plan
from nameguess.schema.expansion import SURE, ExpandedTable
from nameguess.schema.table import Table


def comments_sql(tables: Sequence[ExpandedTable], dialect: str | None = None, min_confidence: float = SURE) -> str:
    """A script that sets the usable labels as comments, wherever people have written none."""
    target = output_dialect(dialect, (expanded.table for expanded in tables))
    require_comments(target)
    if target.name == "mysql" and any(expanded.table.dialect != "mysql" for expanded in tables):
        raise NameguessError("a MySQL comment restates its column's definition: give the database's URL or its dump")
    labels = (
        (e.table, column, label)
        for e in tables
        for column, label in zip((None, *e.table.columns), (e.name, *e.columns), strict=True)
    )
    plan = make_plan(labels, target, min_confidence)
    unsupported = plan.skipped[Skip.UNSUPPORTED]
    note = f"-- Left out {unsupported:,}: {Skip.UNSUPPORTED}.\n" if unsupported else ""
    return note + target.script(comment_statements(plan.changes, target))


def require_comments(dialect: Dialect) -> None:
    if dialect.name == "sqlite":
        raise NameguessError("SQLite has no comments: nameguess expand --format views gives readable names instead")


def comment_statements(changes: Sequence[Change], dialect: Dialect) -> list[str]:
    statements = []
    for group in by_table(changes):
        table = group[0].table
        name = dialect.quote(*sql_name(table))
        if dialect.name in ("mysql", "bigquery"):  # both limit or lock by statement, so a table gets as few as can be
            clauses = [_clause(change, dialect) for change in group]
            apart = dialect.name == "bigquery" and not group[0].column
            batches = [clauses[:1], clauses[1:]] if apart else [clauses]
            statements += [f"ALTER {table.kind.upper()} {name}\n  " + ",\n  ".join(b) for b in batches if b]
        else:
            write = _extended_property if dialect.name == "tsql" else _comment_on
            statements += [write(change, dialect) for change in group]
    return statements


def by_table(changes: Sequence[Change]) -> list[list[Change]]:
    return [list(group) for _, group in groupby(changes, lambda change: (change.table.namespace, change.table.name))]


def sql_name(table: Table) -> tuple[str, ...]:
    return table.sql_name or (table.name,)


def _comment_on(change: Change, dialect: Dialect) -> str:
    name, kind = dialect.quote(*sql_name(change.table)), change.table.kind.upper()
    text = dialect.literal(change.comment) if change.comment or dialect.name in ("oracle", "snowflake") else "NULL"
    if not change.column:
        return f"COMMENT ON {'TABLE' if dialect.name == 'oracle' and kind == 'VIEW' else kind} {name} IS {text}"
    column = dialect.quote(change.column.sql_name or change.column.name)
    if dialect.name == "snowflake" and kind == "VIEW":
        return f"ALTER VIEW {name} ALTER COLUMN {column} COMMENT {text}"
    return f"COMMENT ON COLUMN {name}.{column} IS {text}"


def _clause(change: Change, dialect: Dialect) -> str:
    column, text = change.column, dialect.literal(change.comment)
    if dialect.name == "bigquery":
        options = f"SET OPTIONS (description = {text if change.comment else 'NULL'})"
        return f"ALTER COLUMN {dialect.quote(column.name)} {options}" if column else options
    if not column:
        return f"COMMENT = {text}"
    return f"MODIFY {dialect.quote(column.name)} {with_comment(column.definition, change.comment, dialect)}"


def _extended_property(change: Change, dialect: Dialect) -> str:
    *database, schema, table = name if len(name := sql_name(change.table)) > 1 else ("dbo", *name)
    verb = "drop" if not change.comment else "update" if change.before else "add"
    arguments = ["MS_Description", *([change.comment] if change.comment else []), "SCHEMA", schema]
    arguments += [change.table.kind.upper(), table, *(["COLUMN", change.column.name] if change.column else [])]
    procedure = f"{dialect.quote(*database, 'sys')}.sp_{verb}extendedproperty"
    return f"EXEC {procedure} {', '.join(map(dialect.literal, arguments))}"
