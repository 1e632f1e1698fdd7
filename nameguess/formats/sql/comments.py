"""The statements that set comments, in each dialect."""

from collections.abc import Sequence

from nameguess.errors import NameguessError
from nameguess.formats.sql.dialects import Dialect
from nameguess.formats.sql.mysql import MYSQL, alter_table, restated
from nameguess.formats.sql.plan import Change
from nameguess.schema.table import Table


def require_comments(dialect: Dialect) -> None:
    if dialect.name == "sqlite":
        raise NameguessError("SQLite has no comments: nameguess expand --format views gives readable names instead")


def by_statement(changes: Sequence[Change], dialect: Dialect) -> list[list[Change]]:
    """One table's changes, in the groups that one statement each can make."""
    if dialect.name not in ("mysql", "bigquery"):  # these limit or lock by statement, so a table gets as few as can be
        return [[change] for change in changes]
    groups = [change for change in changes if not change.column], [change for change in changes if change.column]
    return [group for group in groups if group]


def comment_statement(changes: Sequence[Change], dialect: Dialect) -> str:
    """The statement for one of those groups, which checks nothing."""
    first = changes[0]
    if dialect.name == "mysql":
        return alter_table(sql_name(first.table), bool(first.column)) + ", ".join(map(mysql_clause, changes))
    if dialect.name == "bigquery":
        clauses = ",\n    ".join(_options(change, dialect) for change in changes)
        return f"ALTER {first.table.kind.upper()} {dialect.quote(*sql_name(first.table))}\n    {clauses}"
    return (_extended_property if dialect.name == "tsql" else _comment_on)(first, dialect)


def mysql_clause(change: Change) -> str:
    if not change.column:
        return f"COMMENT = {MYSQL.literal(change.comment)}"
    return f"MODIFY {MYSQL.quote(change.column.name)} {restated(change.column, change.comment)}"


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


def _options(change: Change, dialect: Dialect) -> str:
    options = f"SET OPTIONS (description = {dialect.literal(change.comment) if change.comment else 'NULL'})"
    return f"ALTER COLUMN {dialect.quote(change.column.name)} {options}" if change.column else options


def _extended_property(change: Change, dialect: Dialect) -> str:
    *database, schema, table = name if len(name := sql_name(change.table)) > 1 else ("dbo", *name)
    verb = "drop" if not change.comment else "update" if change.before else "add"
    arguments = ["MS_Description", *([change.comment] if change.comment else []), "SCHEMA", schema]
    arguments += [change.table.kind.upper(), table, *(["COLUMN", change.column.name] if change.column else [])]
    procedure = f"{dialect.quote(*database, 'sys')}.sp_{verb}extendedproperty"
    return f"EXEC {procedure} {', '.join(map(dialect.literal, arguments))}"
