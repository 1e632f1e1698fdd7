"""Scripts that set comments. Each may be run late: it changes only what is still as it was read."""

from collections.abc import Sequence

from nameguess.errors import NameguessError
from nameguess.formats.sql import postgres
from nameguess.formats.sql.comments import by_statement, comment_statement, require_comments, sql_name
from nameguess.formats.sql.dialects import Dialect, output_dialect
from nameguess.formats.sql.guards import Step, catalog_view, guarded, schema_of
from nameguess.formats.sql.mysql import may_need_a_copy
from nameguess.formats.sql.mysql_script import mysql_statements
from nameguess.formats.sql.plan import Change, Skip, by_table, make_plan
from nameguess.schema.expansion import SURE, ExpandedTable

_GOES_ON = "A skip is an error, so use a client that goes on after one."
_NOTES = {
    "mysql": "Run it with --force to go on past a table that is busy or gone.",
    "duckdb": _GOES_ON,
    "redshift": _GOES_ON,
}
_SETTINGS = {
    "postgres": ["SET default_transaction_isolation = 'read committed'"],  # a check sees what was done during a wait
    # Each call of these functions lists the whole file, which no other process can write while it is open.
    "duckdb": [
        "CREATE OR REPLACE TEMP TABLE nameguess_seen AS SELECT lower(COLUMNS('_name')), data_type, comment FROM ("
        "\n  SELECT database_name, schema_name, table_name, column_name, data_type, comment FROM duckdb_columns()"
        "\n  UNION ALL SELECT database_name, schema_name, table_name, '', '', comment FROM duckdb_tables()"
        "\n  UNION ALL SELECT database_name, schema_name, view_name, '', '', comment FROM duckdb_views())"
    ],
}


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
    changes = [c for c in plan.changes if not (target.name == "mysql" and c.column and may_need_a_copy(c.column))]
    unsupported = plan.skipped[Skip.UNSUPPORTED] + len(plan.changes) - len(changes)
    note = f"-- Left out {unsupported:,}: {Skip.UNSUPPORTED}.\n" if unsupported else ""
    return note + comments_script(changes, target)


def comments_script(changes: Sequence[Change], dialect: Dialect) -> str:
    if not changes:
        return ""
    note = f"-- What has changed since it was read is skipped and named. {_NOTES.get(dialect.name, '')}".rstrip()
    if dialect.name == "mysql":
        return f"{note}\n{dialect.script(mysql_statements(changes))}"
    statements = list(_SETTINGS.get(dialect.name, ()))
    for group in by_table(changes):
        table = group[0].table
        steps = [
            Step(_unchanged(part, dialect), comment_statement(part, dialect), _skipped(part))
            for part in by_statement(group, dialect)
        ]
        statements += guarded(steps, dialect, table.name, postgres.comment_lock(sql_name(table), table.kind))
    return f"{note}\n{dialect.script(statements)}"


def _skipped(changes: Sequence[Change]) -> str:
    return f"Skipped {', '.join(change.name for change in changes)}: {Skip.CHANGED}"


def _unchanged(changes: Sequence[Change], dialect: Dialect) -> str:
    """The condition that the catalog still shows the comment that was read, and the type if that is known exactly."""
    change, text = changes[0], dialect.literal
    *outer, table = name = sql_name(change.table)
    column = change.column and (change.column.sql_name or change.column.name)
    kind = change.column.definition if change.column and change.table.dialect == dialect.name else ""
    schema, before = schema_of(name, dialect), text(change.before)
    match dialect.name:
        case "postgres" | "redshift":
            oid = f"{text(dialect.quote(*name))}::regclass"
            if not column:
                return f"coalesce(obj_description({oid}, 'pg_class'), '') = {before}"
            source, facts = "pg_attribute", [f"attrelid = {oid}", f"attname = {text(column)}"]
            facts += [f"coalesce(col_description(attrelid, attnum), '') = {before}"]
            facts += [f"{postgres.TYPE} = {text(kind)}"] if kind else []
        case "duckdb":
            home = text(outer[0]) if len(outer) > 1 else "current_database()"
            names = {"database_name": home, "schema_name": schema, "table_name": text(table)}
            names["column_name"] = text(column or "")
            source, facts = "nameguess_seen", [f"{field} = lower({value})" for field, value in names.items()]
            facts += [f"coalesce(comment, '') = {before}", *([f"data_type = {text(kind)}"] if kind else [])]
        case "tsql":
            system = catalog_view("sys", name, dialect)
            source, facts = f"{system}.columns c", [f"object_id = OBJECT_ID({text(dialect.quote(*name))})"]
            facts += [f"name = {text(column)}"] if column else []
            place = f"major_id = c.object_id AND minor_id = {'c.column_id' if column else 0}"
            facts += [
                f"coalesce((SELECT CAST(value AS nvarchar(4000)) FROM {system}.extended_properties WHERE class = 1"
                f" AND {place} AND name = 'MS_Description'), N'') COLLATE Latin1_General_BIN2 = {before}"
            ]
        case "oracle":
            source = "col" if column else "mview" if change.table.kind == "materialized view" else "tab"
            facts = [f"owner = {schema}", f"{'mview' if source == 'mview' else 'table'}_name = {text(table)}"]
            facts += [f"column_name = {text(column)}"] if column else []
            source, facts = (
                f"all_{source}_comments",
                [*facts, f"comments {f'= {before}' if change.before else 'IS NULL'}"],
            )
        case "snowflake":
            source = catalog_view(f"information_schema.{'columns' if column else 'tables'}", name, dialect)
            facts = [f"table_schema = {schema}", f"table_name = {text(table)}", f"coalesce(comment, '') = {before}"]
            facts += [f"column_name = {text(column)}"] if column else []
        case _:  # BigQuery
            views = catalog_view("INFORMATION_SCHEMA", name, dialect)
            if not column:
                option = f"{views}.TABLE_OPTIONS WHERE table_name = {text(table)} AND option_name = 'description'"
                return f"ifnull((SELECT trim(option_value, '\"') FROM {option}), '') = {before}"
            pairs = ", ".join(f"({text(c.location[-1])}, {text(c.before)})" for c in changes)
            rows = f"table_name = {text(table)}\n    AND (field_path, ifnull(description, '')) IN ({pairs})"
            return f"(SELECT count(*) FROM {views}.COLUMN_FIELD_PATHS WHERE {rows}) = {len(changes)}"
    return f"EXISTS (SELECT 1 FROM {source} WHERE " + "\n    AND ".join(facts) + ")"
