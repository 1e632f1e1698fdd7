"""Views that show each table's columns under readable names."""

from collections import defaultdict
from collections.abc import Sequence

from nameguess.errors import NameguessError
from nameguess.formats.ddl.columns import selectable
from nameguess.formats.naming import snake_case, unique_names
from nameguess.formats.selection import is_usable
from nameguess.formats.sql.comments import sql_name
from nameguess.formats.sql.dialects import Dialect, output_dialect
from nameguess.schema.expansion import SURE, ExpandedTable

SUFFIX = "_readable"


def views_sql(tables: Sequence[ExpandedTable], dialect: str | None = None, min_confidence: float = SURE) -> str:
    """A script with one view per table, beside it. A column without a usable label keeps its name."""
    target = output_dialect(dialect, (expanded.table for expanded in tables))
    if not all(expanded.table.name for expanded in tables):
        raise NameguessError("a view needs a table to select from: give a file or a database as the input")
    schemas = defaultdict(list)
    for expanded in tables:
        schemas[sql_name(expanded.table)[:-1]].append(expanded)
    statements = []
    for schema, members in schemas.items():
        sources = [e for e in members if not (e.table.kind == "view" and SUFFIX in e.table.name.lower())]
        wanted = (target.fold(expanded.table.name + SUFFIX) for expanded in sources)
        names = unique_names(wanted, target.name_bytes, taken=(sql_name(e.table)[-1] for e in members))
        for expanded, name in zip(sources, names, strict=True):
            if items := _select_list(expanded, target, min_confidence):
                # SQL Server takes no database in a view's name.
                view = target.quote(*(schema[-1:] if target.name == "tsql" else schema), name)
                source = target.quote(*sql_name(expanded.table))
                statements.append(f"CREATE VIEW {view} AS\nSELECT\n  " + ",\n  ".join(items) + f"\nFROM {source}")
    return target.script(statements)


def _select_list(expanded: ExpandedTable, dialect: Dialect, min_confidence: float) -> list[str]:
    columns = expanded.table.columns
    aliases: dict[tuple[str, ...], str] = {}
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
    return [f"{dialect.quote(*path)} AS {dialect.quote(alias)}" for path, alias in aliases.items()]
