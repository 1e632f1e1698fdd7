"""Read a dbt project's tables without running dbt.

Columns come from `target/catalog.json` where dbt has written one, else from seeds' headers and models' SQL.
The YAML files add theirs, with descriptions, types and relationships.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from yaml import Node

from nameguess.errors import ErrorHandler, NameguessError
from nameguess.formats.dbt.document import child, items_of, text_of
from nameguess.formats.dbt.project import SNAPSHOT, Declaration, Key, Project, column_key, name_of
from nameguess.formats.dbt.spelling import rendered
from nameguess.formats.ddl.columns import with_fields
from nameguess.formats.readers.delimited import read_delimited
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import UnreadableError, naming_errors, read_head, read_text, warn
from nameguess.formats.sql.dialects import dialect_named
from nameguess.schema.table import Column, Table

_DOCS_BLOCK = re.compile(r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs", re.DOTALL)
_DOC_CALL = re.compile(r"""\{\{-?\s*doc\([^)]*?(\w+)["']\s*\)\s*-?\}\}""")


@dataclass(frozen=True)
class _Built:
    """What one of dbt's artifacts says of a table."""

    columns: Sequence[Column] = ()
    relation: tuple[str, ...] = ()
    """The schema and name in the database."""
    kind: str = "table"
    sql: str = ""


def read_project(path: Path, options: ReadOptions, on_error: ErrorHandler, parts: Sequence[Path] = ()) -> list[Table]:
    """Given `parts`, only the tables that those folders and files make, or declare as sources."""
    project = Project(path, on_error)
    declared = {(entry.namespace, entry.name): entry for entry in project.declarations()}
    files = project.defining_files
    homes = {key: entry.document.path for key, entry in declared.items()} | files
    if (chosen := {part.resolve() for part in parts}) and project.root.resolve() not in chosen:
        homes = {key: home for key, home in homes.items() if chosen & {home.resolve(), *home.resolve().parents}}
    if not homes:
        raise UnreadableError("no dbt sources, models, seeds or snapshots are declared here")
    catalog, manifest = _artifact(project, "catalog.json", on_error), _artifact(project, "manifest.json", on_error)
    pages = map(read_text, project.files("docs", ".md"))
    docs = {name: text.strip() for page in pages for name, text in _DOCS_BLOCK.findall(page)}
    tables, partial = [], []
    for key in homes:
        namespace, name = key
        if not options.wants_table(name, namespace):
            continue
        node = manifest.get(key, _Built())
        columns, complete = catalog.get(key, _Built()).columns, True
        try:
            if key in files and (namespace == ("seeds",) or key not in catalog or _is_newer(files[key], project)):
                columns, complete = _file_columns(files[key], name, node, columns, options)
        except NameguessError as error:
            on_error(error)
            continue
        relation = node.relation or (_declared_relation(declared[key]) if key in declared else ())
        table = Table(name, tuple(columns), namespace, kind=node.kind, sql_name=relation)
        tables.append(_as_declared(table, declared[key], docs) if key in declared else table)
        if not complete and key not in catalog and tables[-1].columns:
            partial.append(name)
    if partial:
        others = f" and {len(partial) - 3:,} more" if len(partial) > 3 else ""
        warn(f"{', '.join(partial[:3])}{others} may have more columns than the files show: run dbt docs generate")
    return tables


def _declared_relation(entry: Declaration) -> tuple[str, ...]:
    """The name in the database, as far as the YAML tells it without Jinja."""
    schema, name = ("" if "{{" in part else part for part in (entry.schema, entry.physical_name))
    return tuple(filter(None, (schema, name or entry.name)))


def _artifact(project: Project, name: str, on_error: ErrorHandler) -> dict[Key, _Built]:
    """The project's own tables in one of the files that dbt writes; installed packages' are left out."""
    path = project.target / name
    if not project.is_whole or not path.is_file():
        return {}
    found: dict[Key, _Built] = {}
    try:
        artifact = json.loads(path.read_bytes())
        for unique_id, node in (artifact["nodes"] | artifact["sources"]).items():
            kind, package, table = unique_id.split(".", 2)
            source, _, name = table.partition(".")
            key = (("sources", source), name) if kind == "source" else ((f"{kind}s",), table.replace(".v", "_v", 1))
            if package == text_of(project.settings, "name"):
                found[key] = _built(node)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        on_error(NameguessError(f"{path}: this is not a whole dbt artifact: run dbt docs generate again"))
    return found


def _built(node: Any) -> _Built:
    listed = sorted(node.get("columns", {}).values(), key=lambda column: column.get("index", 0))
    columns: dict[str, Column] = {}
    for item in listed:  # BigQuery lists a struct's fields too, and other warehouses only its type
        column = Column(str(item["name"]), type=str(item.get("type") or ""), comment=str(item.get("comment") or ""))
        if column.name in columns:
            columns[column.name] = replace(columns[column.name], comment=column.comment)
        else:
            dialect = dialect_named("bigquery" if "<" in column.type else "duckdb")
            columns |= {field.name: field for field in with_fields(column, dialect)}
    schema, name = node.get("schema"), node.get("alias") or node.get("identifier")
    return _Built(
        list(columns.values()),
        (str(schema), str(name)) if schema and name else (),
        "view" if node.get("config", {}).get("materialized") == "view" else "table",
        str(node.get("compiled_code") or ""),
    )


def _is_newer(file: Path, project: Project) -> bool:
    return file.stat().st_mtime > (project.target / "catalog.json").stat().st_mtime


def _file_columns(
    file: Path, name: str, node: _Built, listed: Sequence[Column], options: ReadOptions
) -> tuple[list[Column], bool]:
    """The columns, and whether the file shows them all. If it does, it overrules those `listed` in an older catalog."""
    if file.suffix == ".csv":
        with naming_errors(file), file.open("rb") as stream:
            return list(read_delimited(name, read_head(stream, options.encoding), header=range(1))[0].columns), True
    if file.suffix == ".py":
        return list(listed), False
    from nameguess.formats.dbt.selects import selected_names

    sql = read_text(file, options.encoding)
    snapshots = dict(SNAPSHOT.findall(sql))
    names, complete = selected_names(snapshots.get(name, sql), options.dialect)
    if not names and not listed:
        names, complete = selected_names(node.sql, options.dialect)
    selected, known = set(map(column_key, names)), {column_key(column.name) for column in listed}
    overrules = complete and not snapshots  # dbt adds columns to a snapshot
    kept = [c for c in listed if not overrules or column_key(c.path[0] if c.path else c.name) in selected]
    return kept + [Column(name) for name in names if column_key(name) not in known], complete


def _as_declared(table: Table, declaration: Declaration, docs: dict[str, str]) -> Table:
    """Lay what the YAML says over the columns that are known, keeping the YAML's spelling of each name."""
    columns, blanks = list(table.columns), ("",) * len(table.rows)
    places = {column_key(column.name): i for i, column in enumerate(columns)}
    for entry in declaration.columns:
        name = name_of(entry)
        if (place := places.setdefault(column_key(name), len(columns))) == len(columns):
            columns.append(Column(name, blanks))
        known = columns[place]
        columns[place] = replace(
            known,
            name=name,
            type=known.type or text_of(entry, "data_type"),
            comment=_description(entry, docs) or known.comment,
            references=_related_table(entry),
        )
    comment = _description(declaration.node, docs) or _description(declaration.model, docs)
    return replace(table, columns=tuple(columns), comment=comment)


def _description(node: Node | None, docs: dict[str, str]) -> str:
    return rendered(_DOC_CALL.sub(lambda call: docs.get(call[1], ""), text_of(node, "description"))).strip()


def _related_table(column: Node) -> str:
    """The table that a `relationships` test or a foreign key names."""
    for check in (*items_of(column, "data_tests"), *items_of(column, "tests"), *items_of(column, "constraints")):
        test = child(check, "relationships") or check
        if target := re.search(r"""(\w+)["']\s*\)""", text_of(child(test, "arguments") or test, "to")):
            return target[1]
    return ""
