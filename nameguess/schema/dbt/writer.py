"""Merge labels into dbt YAML as descriptions. What people wrote is never changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yaml import Node

from nameguess.schema.comments import written_by_people
from nameguess.schema.dbt.document import Document, text_of
from nameguess.schema.dbt.project import BUILT, Declaration, Project, column_key, name_of, named, project_around
from nameguess.schema.dbt.spelling import Item, without_jinja
from nameguess.schema.expansion import SURE, ExpandedTable, Expansion
from nameguess.schema.selection import comment_for, is_usable
from nameguess.schema.table import Table

NEW_FILE = "nameguess.yml"
"""Where tables go that no YAML file of the project declares yet."""


@dataclass
class Merge:
    files: dict[Path, str] = field(default_factory=dict)
    """The new text of each file that changes."""
    skipped: list[str] = field(default_factory=list)
    """One line for each table that could not be given all its descriptions."""


def merge_descriptions(tables: Sequence[ExpandedTable], target: Path, min_confidence: float = SURE) -> Merge:
    """Work out the changes to a project's folder, or to one YAML file, which need not exist. Nothing is written."""
    one_file = not target.is_dir()
    around = project_around(target) if one_file else target
    project = Project(around or target)
    if one_file and not any(target.resolve().is_relative_to(f.resolve()) for k in BUILT for f in project.folders(k)):
        project = Project(target)
    home = project.document(target if one_file else project.folders("models")[0] / NEW_FILE)

    merge, additions = Merge(), defaultdict(list)
    for expanded, entry in _matched(tables, list(project.declarations())):
        if entry is None:
            if len(item := _new_table(expanded, min_confidence)) > 1:
                additions[_namespace(expanded.table)].append(item)
        elif one_file and entry.document is not home:
            merge.skipped.append(f"{entry.name} is declared in {entry.document.path}: give the project as --output")
        elif not _describe_table(entry, expanded, min_confidence):
            merge.skipped.append(f"{entry.name} shares its columns through a YAML anchor: none were added")
    merge.skipped += _add_tables(project, home, additions, one_file)
    merge.files = {d.path: d.edited() for d in project.documents.values() if d.changed or (one_file and d is home)}
    return merge


def _namespace(table: Table) -> tuple[str, ...]:
    """Where dbt would list a table. One that did not come from dbt is a source, named after its schema or folder."""
    if table.namespace[-1:] and table.namespace[-1] in BUILT and table.namespace[-2:-1] != ("sources",):
        return table.namespace[-1:]
    return ("sources", table.namespace[-1] if table.namespace else "main")


def _matched(
    tables: Sequence[ExpandedTable], entries: Sequence[Declaration]
) -> Iterator[tuple[ExpandedTable, Declaration | None]]:
    """Each table with its entry: the one in its own namespace or schema, else the only one of its name."""
    by_name = defaultdict(list)
    for entry in entries:
        for name in {entry.name.casefold(), entry.physical_name.casefold()}:
            by_name[name].append(entry)
    uses = Counter(expanded.table.name.casefold() for expanded in tables)
    for expanded in tables:
        table, place = expanded.table, _namespace(expanded.table)
        same_name = by_name[table.name.casefold()]
        found = [e for e in same_name if e.namespace == place and e.name == table.name] or [
            e for e in same_name if place[-1].casefold() in (e.namespace[-1].casefold(), e.schema.casefold())
        ]
        from_dbt = place == table.namespace[-len(place) :]
        if not found and not from_dbt and len(same_name) == uses[table.name.casefold()] == 1:
            found = [e for e in same_name if not (e.schema and table.dialect and table.namespace)]
        yield expanded, found[0] if found else None


def _description(expansion: Expansion, comment: str, min_confidence: float) -> str:
    if written_by_people(comment) and expansion.source != "glossary":
        return without_jinja(comment)
    return without_jinja(comment_for(expansion)) if is_usable(expansion, min_confidence) else ""


def _column_descriptions(expanded: ExpandedTable, min_confidence: float) -> dict[str, tuple[str, str]]:
    """The name and description of each column that gets one, once for all spellings of a name."""
    found: dict[str, tuple[str, str]] = {}
    for column, expansion in zip(expanded.table.columns, expanded.columns, strict=True):
        if column.name.strip() and (description := _description(expansion, column.comment, min_confidence)):
            found.setdefault(column_key(column.name), (column.name, description))
    return found


def _new_column(name: str, description: str) -> Item:
    plain = all(step.isidentifier() for step in name.split("."))
    return {"name": without_jinja(name), **({} if plain else {"quote": True}), "description": description}


def _new_table(expanded: ExpandedTable, min_confidence: float) -> Item:
    item = {
        "name": without_jinja(expanded.table.name or "columns"),
        "description": _description(expanded.name, expanded.table.comment, min_confidence),
        "columns": [_new_column(*column) for column in _column_descriptions(expanded, min_confidence).values()],
    }
    return {key: value for key, value in item.items() if value}


def _describe(document: Document, node: Node, description: str) -> None:
    old = text_of(node, "description")
    if description and description != old and not written_by_people(old):
        document.set_text(node, "description", description)


def _describe_table(entry: Declaration, expanded: ExpandedTable, min_confidence: float) -> bool:
    _describe(entry.document, entry.node, _description(expanded.name, expanded.table.comment, min_confidence))
    wanted = _column_descriptions(expanded, min_confidence)
    for node in named(entry.node, "columns"):
        _describe(entry.document, node, wanted.pop(column_key(name_of(node)), ("", ""))[1])
    return not wanted or entry.document.extend(entry.node, "columns", [_new_column(*new) for new in wanted.values()])


def _add_tables(
    project: Project, home: Document, additions: dict[tuple[str, ...], list[Item]], one_file: bool
) -> Iterator[str]:
    """New tables join their source where it is declared, and otherwise go to `home`. Yields what could not be added."""
    documents = [home] if one_file else project.documents.values()
    sources = {
        name.casefold(): (document, source)
        for document in documents
        for source in named(document.root, "sources")
        for name in (text_of(source, "schema"), name_of(source))
    }
    lists: dict[tuple[Document, Node, str], list[Item]] = defaultdict(list)
    for (kind, *source), items in additions.items():
        unique = list({item["name"].casefold(): item for item in reversed(items)}.values())[::-1]
        if len(unique) < len(items):
            yield f"{len(items) - len(unique)} tables of {'.'.join([kind, *source])} repeat another's name: not added"
        if not source:
            lists[home, home.root, kind] += unique
        elif source[0].casefold() in sources:
            lists[*sources[source[0].casefold()], "tables"] += unique
        else:
            lists[home, home.root, kind].append({"name": without_jinja(source[0]), "tables": unique})
    for (document, node, key), items in lists.items():
        if not document.extend(node, key, items):
            yield f"{document.path} shares its {key} through a YAML anchor: none were added"
