"""What a dbt project's YAML files declare, and where."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from yaml import Node

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.dbt.document import Document, child, items_of, text_of
from nameguess.formats.dbt.spelling import rendered
from nameguess.formats.readers.folders import PROJECT_FILE, YAML_SUFFIXES
from nameguess.formats.readers.text import read_text

BUILT = ("models", "seeds", "snapshots")
"""The kinds of table that dbt builds. The other kind is `sources`."""

Key = tuple[tuple[str, ...], str]
"""A table's namespace and name."""

SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s+(\w+)\s*-?%\}(.*?)\{%-?\s*endsnapshot", re.DOTALL)


@dataclass(frozen=True)
class Declaration:
    """One table's entry in a YAML file."""

    document: Document
    node: Node
    namespace: tuple[str, ...]
    """`("models",)`, `("seeds",)`, `("snapshots",)` or `("sources", the source's name)`."""
    schema: str = ""
    """A source's schema in the database."""

    @property
    def name(self) -> str:
        return name_of(self.node)

    @property
    def physical_name(self) -> str:
        return text_of(self.node, "identifier") or text_of(child(self.node, "config"), "alias") or self.name


class Layout:
    """Where a project keeps its files, given its folder or its project file. One YAML file on its own has none."""

    def __init__(self, path: Path) -> None:
        self.is_whole = path.is_dir() or path.name == PROJECT_FILE
        self.root = path if path.is_dir() else path.parent
        self.settings = Document(self.root / PROJECT_FILE).root if self.is_whole else None

    def folders(self, kind: str) -> list[Path]:
        given = [str(node.value) for node in items_of(self.settings, f"{kind.removesuffix('s')}-paths")]
        return [self.root / folder for folder in given or [kind]] if self.is_whole else []

    def files(self, kind: str, *suffixes: str) -> list[Path]:
        found = (file for folder in self.folders(kind) for file in sorted(folder.rglob("*")))
        return [file for file in found if file.suffix in suffixes and file.name[0] != "." and file.is_file()]

    def holds(self, path: Path) -> bool:
        """Whether dbt looks there for models, seeds or snapshots."""
        return any(path.resolve().is_relative_to(folder.resolve()) for kind in BUILT for folder in self.folders(kind))


class Project(Layout):
    """A project with its YAML files read; or one YAML file on its own."""

    def __init__(self, path: Path, on_error: ErrorHandler = fail) -> None:
        super().__init__(path)
        paths = [file for kind in BUILT for file in self.files(kind, *YAML_SUFFIXES)] if self.is_whole else [path]
        self.documents: dict[Path, Document] = {}
        for file in paths:
            try:
                self.document(file)
            except NameguessError as error:
                on_error(error)

    def document(self, path: Path) -> Document:
        if (key := path.resolve()) not in self.documents:
            self.documents[key] = Document(path)
        return self.documents[key]

    def defining_files(self) -> dict[Key, Path]:
        """The file that makes each model, seed and snapshot. The versions of a model are left out."""
        versioned = {entry.name for entry in self.declarations() if items_of(entry.node, "versions")}
        models = (
            file for file in self.files("models", ".sql", ".py") if file.stem.rpartition("_v")[0] not in versioned
        )
        found: dict[Key, Path] = {(("models",), file.stem): file for file in models}
        found.update({(("seeds",), file.stem): file for file in self.files("seeds", ".csv")})
        for file in self.files("snapshots", ".sql"):
            found.update({(("snapshots",), name): file for name, _ in SNAPSHOT.findall(read_text(file))})
        return found

    def declarations(self) -> Iterator[Declaration]:
        for document in self.documents.values():
            for source in named(document.root, "sources"):
                namespace, schema = ("sources", name_of(source)), text_of(source, "schema") or name_of(source)
                yield from (Declaration(document, table, namespace, schema) for table in named(source, "tables"))
            for kind in BUILT:
                yield from (Declaration(document, table, (kind,)) for table in named(document.root, kind))


def project_files(path: Path) -> list[Path]:
    """The files that define a project."""
    project = Layout(path)
    suffixes = (*YAML_SUFFIXES, ".sql", ".py", ".csv", ".md")
    return [project.root / PROJECT_FILE, *(file for kind in BUILT for file in project.files(kind, *suffixes))]


def named(node: Node, key: str) -> list[Node]:
    return [item for item in items_of(node, key) if text_of(item, "name")]


def name_of(node: Node) -> str:
    return rendered(text_of(node, "name"))


def column_key(name: str) -> str:
    """dbt users write one column as `id`, `ID` or `"ID"`."""
    return name.strip('"`').casefold()
