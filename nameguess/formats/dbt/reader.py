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
from nameguess.formats.dbt.project import BUILT, SNAPSHOT, Declaration, Key, Project, column_key, name_of, named
from nameguess.formats.dbt.spelling import rendered
from nameguess.formats.readers.delimited import read_delimited
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import UnreadableError, naming_errors, read_head, read_text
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
    files = project.defining_files()
    homes = {key: entry.document.path for key, entry in declared.items()} | files
    if (chosen := {part.resolve() for part in parts}) and project.root.resolve() not in chosen:
        homes = {key: home for key, home in homes.items() if chosen & {home.resolve(), *home.resolve().parents}}
    if not homes:
        raise UnreadableError("no dbt sources, models, seeds or snapshots are declared here")
    catalog, manifest = _artifact(project, "catalog.json", on_error), _artifact(project, "manifest.json", on_error)
    pages = (read_text(page) for kind in (*BUILT, "docs") for page in project.files(kind, ".md"))
    docs = {name: text.strip() for page in pages for name, text in _DOCS_BLOCK.findall(page)}
    tables = []
    for key in homes:
        namespace, name = key
        if not options.wants_table(name, namespace):
            continue
        node = manifest.get(key, _Built())
        try:
            from_file = key in files and (namespace == ("seeds",) or key not in catalog)
            columns = (
                _file_columns(files[key], name, node, options) if from_file else catalog.get(key, _Built()).columns
            )
        except NameguessError as error:
            on_error(error)
            continue
        relation = node.relation or (_declared_relation(declared[key]) if key in declared else ())
        table = Table(name, tuple(columns), namespace, kind=node.kind, sql_name=relation)
        tables.append(_as_declared(table, declared[key].node, docs) if key in declared else table)
    return tables


def _declared_relation(entry: Declaration) -> tuple[str, ...]:
    """The name in the database, as far as the YAML tells it without Jinja."""
    schema, name = ("" if "{{" in part else part for part in (entry.schema, entry.physical_name))
    return tuple(filter(None, (schema, name or entry.name)))


def _artifact(project: Project, name: str, on_error: ErrorHandler) -> dict[Key, _Built]:
    """The project's own tables in one of the files that dbt writes; installed packages' are left out."""
    path = project.root / (text_of(project.settings, "target-path") or "target") / name
    if not project.is_whole or not path.is_file():
        return {}
    found: dict[Key, _Built] = {}
    try:
        artifact = json.loads(path.read_bytes())
        for unique_id, node in (artifact["nodes"] | artifact["sources"]).items():
            kind, package, table = unique_id.split(".", 2)
            first, _, rest = table.partition(".")
            if package == text_of(project.settings, "name"):
                found[(("sources", first), rest) if kind == "source" else ((f"{kind}s",), first)] = _built(node)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        on_error(NameguessError(f"{path}: this is not a whole dbt artifact: run dbt docs generate again"))
    return found


def _built(node: Any) -> _Built:
    columns = sorted(node.get("columns", {}).values(), key=lambda column: column.get("index", 0))
    schema, name = node.get("schema"), node.get("alias") or node.get("identifier")
    return _Built(
        [Column(str(c["name"]), type=str(c.get("type") or ""), comment=str(c.get("comment") or "")) for c in columns],
        (str(schema), str(name)) if schema and name else (),
        "view" if node.get("config", {}).get("materialized") == "view" else "table",
        str(node.get("compiled_code") or ""),
    )


def _file_columns(file: Path, name: str, node: _Built, options: ReadOptions) -> list[Column]:
    if file.suffix == ".csv":
        with naming_errors(file), file.open("rb") as stream:
            return list(read_delimited(name, read_head(stream, options.encoding)).columns)
    if file.suffix == ".py":
        return []
    from nameguess.formats.dbt.selects import selected_names

    sql = read_text(file, options.encoding)
    sql = dict(SNAPSHOT.findall(sql)).get(name, sql)
    names = selected_names(sql, options.dialect) or selected_names(node.sql, options.dialect)
    return [Column(name) for name in names]


def _as_declared(table: Table, node: Node, docs: dict[str, str]) -> Table:
    """Lay what the YAML says over the columns that are known, keeping the YAML's spelling of each name."""
    columns, blanks = list(table.columns), ("",) * len(table.rows)
    places = {column_key(column.name): i for i, column in enumerate(columns)}
    for entry in named(node, "columns"):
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
    return replace(table, columns=tuple(columns), comment=_description(node, docs))


def _description(node: Node, docs: dict[str, str]) -> str:
    return rendered(_DOC_CALL.sub(lambda call: docs.get(call[1], ""), text_of(node, "description"))).strip()


def _related_table(column: Node) -> str:
    """The table that a `relationships` test or a foreign key names."""
    for check in (*items_of(column, "data_tests"), *items_of(column, "tests"), *items_of(column, "constraints")):
        test = child(check, "relationships") or check
        if target := re.search(r"""(\w+)["']\s*\)""", text_of(child(test, "arguments") or test, "to")):
            return target[1]
    return ""
