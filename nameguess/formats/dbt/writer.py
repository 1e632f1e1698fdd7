"""Merge labels into dbt YAML as descriptions. What people wrote is never changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yaml import Node

from nameguess.formats.comments import written_by_people
from nameguess.formats.dbt.document import Document, text_of
from nameguess.formats.dbt.places import places
from nameguess.formats.dbt.project import Declaration, Layout, Project, column_key, name_of, named
from nameguess.formats.dbt.spelling import Item, without_jinja
from nameguess.formats.readers.folders import project_around
from nameguess.formats.selection import comment_for, described, is_noise, is_usable
from nameguess.schema.expansion import SURE, ExpandedTable, Expansion

NEW_FILE = "nameguess.yml"
"""Where tables go that no YAML file of the project declares yet."""


@dataclass
class Merge:
    files: dict[Path, str] = field(default_factory=dict)
    """The new text of each file that changes."""
    skipped: list[str] = field(default_factory=list)
    """One line for each table that could not be given all its descriptions."""
    documents: list[Document] = field(default_factory=list)
    scratch: Path | None = None
    """A folder for drafts, where neither dbt nor Git would mind one that a kill leaves."""

    def check_unchanged(self) -> None:
        for document in self.documents:
            document.check_unchanged()


_Offers = defaultdict[tuple[Document, Node], list[str]]
"""The descriptions that tables have for an entry. Versions and anchors make several tables share one."""


def merge_descriptions(tables: Sequence[ExpandedTable], target: Path, min_confidence: float = SURE) -> Merge:
    """Work out the changes to a project, given any folder of it, or to one YAML file. Nothing is written."""
    one_file, root = not target.is_dir(), project_around(target)
    inside = root is not None and Layout(root).holds(target)
    project = Project(root if root and inside else target)
    folder = target if inside or one_file else project.folders("models")[0]
    home = project.document(target if one_file else folder / NEW_FILE)

    merge = Merge(scratch=project.target if project.is_whole else None)
    additions, offers = defaultdict(list), _Offers(list)
    for expanded, entry in zip(tables, places([expanded.table for expanded in tables], project), strict=True):
        if not isinstance(entry, Declaration):
            namespace, name = entry
            if len(item := _new_table(name, expanded, min_confidence)) > 1:
                additions[namespace].append(item)
        elif one_file and entry.document is not home:
            merge.skipped.append(f"{entry.name} is declared in {entry.document.path}: give the project as --output")
        elif not (new := _offer(entry, expanded, min_confidence, offers)):
            continue
        elif project.has_contract(entry):
            names = ", ".join(column["name"] for column in new)
            merge.skipped.append(f"{entry.name} has a contract, which does not list {names}: not added")
        elif not entry.document.extend(entry.node, "columns", new):
            merge.skipped.append(f"{entry.name} shares its columns through a YAML anchor: none were added")
    for (document, node), descriptions in offers.items():
        old, best = text_of(node, "description"), max(descriptions, key=written_by_people)
        if best != old and not written_by_people(old):
            document.set_text(node, "description", best)
    merge.skipped += _add_tables(project, home, additions, one_file)
    merge.documents = [d for d in project.documents.values() if d.changed or (one_file and d is home)]
    merge.files = {document.path: document.edited() for document in merge.documents}
    return merge


def _description(expansion: Expansion, comment: str, min_confidence: float) -> str:
    expansion = described(expansion)
    if written_by_people(comment) and expansion.source != "glossary":
        return without_jinja(comment)
    wanted = is_usable(expansion, min_confidence) and not is_noise(expansion, min_confidence)
    return without_jinja(comment_for(expansion)) if wanted else ""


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


def _new_table(name: str, expanded: ExpandedTable, min_confidence: float) -> Item:
    item = {
        "name": without_jinja(name),
        "description": _description(expanded.name, expanded.table.comment, min_confidence),
        "columns": [_new_column(*column) for column in _column_descriptions(expanded, min_confidence).values()],
    }
    return {key: value for key, value in item.items() if value}


def _offer(entry: Declaration, expanded: ExpandedTable, min_confidence: float, offers: _Offers) -> list[Item]:
    """Offer descriptions to the table's entries. Returns the columns that have no entry yet."""
    inherits = written_by_people(text_of(entry.model, "description"))
    description = _description(expanded.name, expanded.table.comment, min_confidence)
    if description and not inherits and not entry.document.is_shared(entry.node):
        offers[entry.document, entry.node].append(description)
    wanted = _column_descriptions(expanded, min_confidence)
    for node in entry.columns:
        if found := wanted.pop(column_key(name_of(node)), None):
            offers[entry.document, node].append(found[1])
    return [_new_column(*new) for new in wanted.values()]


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
