"""Views that show each table's columns under readable names."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

from nameguess.errors import NameguessError
from nameguess.formats.comments import GUESS_MARK
from nameguess.formats.ddl.columns import selectable
from nameguess.formats.naming import snake_case, unique_names
from nameguess.formats.selection import is_usable
from nameguess.formats.sql.comments import sql_name
from nameguess.formats.sql.dialects import Dialect, output_dialect
from nameguess.formats.sql.guards import Step, catalog_view, guarded, schema_of
from nameguess.formats.sql.names import Name
from nameguess.formats.sql.postgres import relation
from nameguess.schema.expansion import SURE, ExpandedTable

SUFFIX = "_readable"
MARK = "by_nameguess"
"""What our views call their table. A view without it is someone's own, and is never replaced."""

# CREATE OR REPLACE renames no column, and DROP would take the view's grants with it.
_RENAME = """DECLARE step text; BEGIN FOR step IN
    SELECT format('ALTER TABLE %s RENAME %I TO %I', attrelid::regclass, names[turn], names[turn + 1])
    FROM pg_attribute, generate_series(1, 2) turn,
      LATERAL (SELECT ARRAY[attname::text, ' ' || attnum, (ARRAY[{aliases}])[attnum]] AS names) steps
    WHERE attrelid = {view} AND attname <> names[3] ORDER BY turn
  LOOP EXECUTE step; END LOOP; END"""


def views_sql(tables: Sequence[ExpandedTable], dialect: str | None = None, min_confidence: float = SURE) -> str:
    """A script that makes or renews one view per table. A column without a usable label keeps its name."""
    target = output_dialect(dialect, (expanded.table for expanded in tables))
    if not all(expanded.table.name for expanded in tables):
        raise NameguessError("a view needs a table to select from: give a file or a database as the input")
    schemas = defaultdict(list)
    for expanded in tables:
        if not (expanded.table.kind == "view" and SUFFIX in expanded.table.name.lower()):
            schemas[sql_name(expanded.table)[:-1]].append(expanded)
    statements = []
    for schema, members in schemas.items():
        taken = [sql_name(expanded.table)[-1] for expanded in members]
        names = unique_names((_view_name(e.table.name, target) for e in members), target.name_bytes, taken)
        if target.name == "redshift":  # its views run with their owner's rights, so they stand where only the owner may
            schema = ((schema[-1] if schema else "public") + SUFFIX,)
            statements.append(f"CREATE SCHEMA IF NOT EXISTS {target.quote(*schema)}")
        for expanded, name in zip(members, names, strict=True):
            if aliases := _aliases(expanded, target, min_confidence):
                view, create = (*schema, name), _create((*schema, name), sql_name(expanded.table), aliases, target)
                skipped = f"Skipped {name}: the view of that name is not as nameguess left it; drop it to get a new one"
                statements += guarded([Step(f"NOT EXISTS ({_theirs(view, target)})", create, skipped)], target, name)
    return target.script(statements)


def _view_name(table: str, dialect: Dialect) -> str:
    """A long name is cut in front of the suffix, by which the next run knows the view."""
    room = dialect.name_bytes and dialect.name_bytes - len(SUFFIX)
    if room and len(table.encode()) > room:
        table = f"{table.encode()[: room - 9].decode(errors='ignore')}_{zlib.crc32(table.encode()):08x}"
    return dialect.fold(table + SUFFIX)


def _create(view: Name, table: Name, aliases: dict[Name, str], dialect: Dialect) -> str:
    """A view that shows no one more than its table does. Oracle's and BigQuery's need nothing for that."""
    name, source, text = dialect.quote(*view), dialect.quote(*table), dialect.literal
    items = ",\n".join(f"  {MARK}.{dialect.quote(*path)} AS {dialect.quote(alias)}" for path, alias in aliases.items())
    query = f"AS SELECT\n{items}\nFROM {source} {MARK}"
    match dialect.name:
        case "postgres":
            rename = _RENAME.format(aliases=", ".join(map(text, aliases.values())), view=relation(view))
            return f"{rename};\nCREATE OR REPLACE VIEW {name} WITH (security_invoker = true) {query}"
        case "mysql":
            return f"CREATE OR REPLACE SQL SECURITY INVOKER VIEW {name} {query}"
        case "tsql":  # it checks no rights on a table that has the view's owner, and takes no database in a view's name
            allowed = f"HAS_PERMS_BY_NAME({text(source)}, 'OBJECT', 'SELECT') = 1"
            return f"CREATE OR ALTER VIEW {dialect.quote(*view[-2:])} {query}\nWHERE {allowed}"
        case "snowflake":  # future grants would reach the view, which runs with its owner's rights
            grants = f"SELECT 1 FROM {catalog_view('information_schema.table_privileges', table, dialect)}"
            here = f"table_schema = {schema_of(table, dialect)} AND table_name = {text(table[-1])}"
            allowed = f"{here}\n  AND privilege_type IN ('SELECT', 'OWNERSHIP') AND IS_ROLE_IN_SESSION(grantee)"
            return f"CREATE OR REPLACE VIEW {name} COPY GRANTS {query}\nWHERE EXISTS ({grants} WHERE {allowed})"
        case "sqlite" | "redshift":
            return f"DROP VIEW IF EXISTS {name};\nCREATE VIEW {name} {query}"
        case _:
            return f"CREATE OR REPLACE VIEW {name} {query}"


def _theirs(view: Name, dialect: Dialect) -> str:
    """A query for a view of this name that is not ours. Where ours end in the mark, an added clause makes it theirs."""
    name, schema = dialect.literal(view[-1]), schema_of(view, dialect)
    ending, anywhere = f"NOT LIKE '%{MARK}_'", f"NOT LIKE '%{MARK}.%'"
    match dialect.name:
        case "postgres" | "redshift":
            return f"SELECT 1 FROM pg_views WHERE schemaname = {schema} AND viewname = {name} AND definition {ending}"
        case "mysql":
            here = f"table_schema = {schema} AND table_name = {name}"
            return f"SELECT 1 FROM information_schema.views WHERE {here} AND view_definition {ending}"
        case "duckdb":
            here = f"lower(schema_name) = lower({schema}) AND lower(view_name) = lower({name})"
            theirs = f"comment NOT LIKE '%{GUESS_MARK}'"  # replacing a view drops its comments
            columns = f"SELECT table_oid FROM duckdb_columns() WHERE {theirs}"
            return (
                f"SELECT 1 FROM duckdb_views() WHERE {here} AND (sql {ending} OR {theirs} OR view_oid IN ({columns}))"
            )
        case "sqlite":  # or a trigger on it
            return f"SELECT 1 FROM sqlite_master WHERE tbl_name = {name} COLLATE NOCASE AND sql NOT LIKE '%{MARK}'"
        case "tsql":
            here = f"object_id = OBJECT_ID({dialect.literal(dialect.quote(*view[-2:]))})"
            return f"SELECT 1 FROM sys.views WHERE {here} AND coalesce(OBJECT_DEFINITION(object_id), '') {anywhere}"
        case "oracle":
            return f"SELECT 1 FROM all_views WHERE owner = {schema} AND view_name = {name} AND text_vc {anywhere}"
        case _:
            views = catalog_view("INFORMATION_SCHEMA.VIEWS", view, dialect)
            here = f"table_name = {name}" + (f" AND table_schema = {schema}" if dialect.name == "snowflake" else "")
            return f"SELECT 1 FROM {views} WHERE {here} AND coalesce(view_definition, '') {anywhere}"


def _aliases(expanded: ExpandedTable, dialect: Dialect, min_confidence: float) -> dict[Name, str]:
    columns = expanded.table.columns
    aliases: dict[Name, str] = {}
    for column, label, reachable in zip(columns, expanded.columns, selectable(columns), strict=True):
        alias = dialect.fold(snake_case(label.label)) if is_usable(label, min_confidence) else ""
        if column.path and not (reachable and dialect.name in ("duckdb", "bigquery")):
            aliases.setdefault(column.path[:1], column.path[0])  # the field stays inside its column
        elif column.name:
            path = column.path or (column.sql_name or column.name,)
            aliases.setdefault(path, alias or "_".join(path))
    # A column that keeps its name has the first claim on it.
    order = sorted(aliases, key=lambda path: aliases[path].casefold() != path[0].casefold())
    aliases.update(zip(order, unique_names([aliases[path] for path in order], dialect.name_bytes), strict=True))
    return aliases
