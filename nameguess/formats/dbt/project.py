"""What a dbt project's YAML files declare, and where."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from yaml import Node

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.dbt.document import Document, child, items_of, text_of, texts_of
from nameguess.formats.dbt.spelling import rendered
from nameguess.formats.readers.folders import PROJECT_FILE, YAML_SUFFIXES
from nameguess.formats.readers.text import read_text

BUILT = ("models", "seeds", "snapshots")
"""The kinds of table that dbt builds. The other kind is `sources`."""

_PARSED = (*BUILT, "analyses", "macros", "tests", "functions")
"""The folders in which dbt looks for YAML files and, by default, for docs blocks."""

Key = tuple[tuple[str, ...], str]
"""A table's namespace and name."""

SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s+(\w+)\s*-?%\}(.*?)\{%-?\s*endsnapshot", re.DOTALL)
_CONTRACT = re.compile(r"contract\W+(?:dict\W+)?enforced\W+(\w+)")


@dataclass(frozen=True)
class Declaration:
    """One table's entry in a YAML file. Each version of a model is a table of its own."""

    document: Document
    node: Node
    namespace: tuple[str, ...]
    """`("models",)`, `("seeds",)`, `("snapshots",)` or `("sources", the source's name)`."""
    schema: str = ""
    """A source's schema in the database."""
    model: Node | None = None
    """For a version, the model's entry, from which it inherits."""

    @property
    def name(self) -> str:
        return f"{name_of(self.model)}_v{text_of(self.node, 'v')}" if self.model else name_of(self.node)

    @property
    def physical_name(self) -> str:
        return text_of(self.node, "identifier") or text_of(child(self.node, "config"), "alias") or self.name

    @property
    def columns(self) -> list[Node]:
        """A version has the model's entries that it includes and does not override, then its own."""
        own = named(self.node, "columns")
        rule = next((item for item in items_of(self.node, "columns") if child(item, "include")), None)
        everything = rule is None or text_of(rule, "include") in ("all", "*")
        left_out = {*texts_of(rule, "exclude"), *map(name_of, own)}
        shared = (c for c in named(self.model, "columns") if everything or name_of(c) in texts_of(rule, "include"))
        return [*(column for column in shared if name_of(column) not in left_out), *own]


class Layout:
    """Where a project keeps its files, given its folder or its project file. One YAML file on its own has none."""

    def __init__(self, path: Path) -> None:
        self.is_whole = path.is_dir() or path.name == PROJECT_FILE
        self.root = path if path.is_dir() else path.parent
        self.settings = Document(self.root / PROJECT_FILE).root if self.is_whole else None

    @property
    def target(self) -> Path:
        """Where dbt writes its artifacts."""
        return self.root / (text_of(self.settings, "target-path") or "target")

    def folders(self, kind: str) -> list[Path]:
        setting = {"analyses": "analysis", "docs": "docs"}.get(kind, kind.removesuffix("s"))
        if given := texts_of(self.settings, f"{setting}-paths"):
            return [self.root / folder for folder in given]
        if kind == "docs":
            return [folder for other in _PARSED for folder in self.folders(other)]
        return [self.root / kind] if self.is_whole else []

    def files(self, kind: str, *suffixes: str) -> list[Path]:
        """Those that dbt reads: no hidden ones, editors' drafts or files that `.dbtignore` names."""
        found = (file for folder in self.folders(kind) for file in sorted(folder.rglob("*")) if file.suffix in suffixes)
        wanted = (file for file in found if file.name[0] not in ".#~" and file.is_file())
        return [file for file in wanted if not self._is_ignored(os.path.relpath(file, self.root))]

    @cached_property
    def _is_ignored(self) -> Callable[[str], bool]:
        if not (self.root / ".dbtignore").is_file():
            return lambda name: False
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(read_text(self.root / ".dbtignore").splitlines()).match_file

    def holds(self, path: Path) -> bool:
        """Whether dbt looks there for models, seeds or snapshots."""
        return any(path.resolve().is_relative_to(folder.resolve()) for kind in BUILT for folder in self.folders(kind))


class Project(Layout):
    """A project with its YAML files read; or one YAML file on its own."""

    def __init__(self, path: Path, on_error: ErrorHandler = fail) -> None:
        super().__init__(path)
        paths = [file for kind in _PARSED for file in self.files(kind, *YAML_SUFFIXES)] if self.is_whole else [path]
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

    @cached_property
    def defining_files(self) -> dict[Key, Path]:
        """The file that makes each model, version of a model, seed and snapshot."""
        models = {file.stem: file for file in self.files("models", ".sql", ".py")}
        versions = [entry for entry in self.declarations() if entry.model]
        own = {entry.name: models.pop(text_of(entry.node, "defined_in") or entry.name, None) for entry in versions}
        for entry in versions:  # the latest one's file may have the model's bare name
            if file := own[entry.name] or models.pop(name_of(entry.model), None):
                models[entry.name] = file
        found: dict[Key, Path] = {(("models",), name): file for name, file in models.items()}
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
                for table in named(document.root, kind):
                    versions = [item for item in items_of(table, "versions") if text_of(item, "v")]
                    yield from (Declaration(document, version, (kind,), model=table) for version in versions)
                    if not versions:
                        yield Declaration(document, table, (kind,))

    def has_contract(self, entry: Declaration) -> bool:
        """Whether dbt insists that the entry lists exactly the model's columns, with their types."""
        if entry.namespace != ("models",):
            return False
        file = self.defining_files.get((entry.namespace, entry.name))
        folder = next((f for f in self.folders("models") if file and file.is_relative_to(f)), None)
        steps = file.relative_to(folder).parent.parts if file and folder else ()
        configs = [child(self.settings, "models")]
        for step in text_of(self.settings, "name"), *steps, name_of(entry.model or entry.node):
            configs.append(child(configs[-1], step))
        configs += [child(entry.model, "config"), child(entry.node, "config")]
        said = [text_of(child(config, key), "enforced") for config in configs for key in ("contract", "+contract")]
        said += _CONTRACT.findall(read_text(file)) if file else []
        return next(filter(None, reversed(said)), "false").lower() not in ("false", "no", "off")


def project_files(path: Path) -> list[Path]:
    """The files that define a project."""
    project = Layout(path)
    suffixes = (*YAML_SUFFIXES, ".sql", ".py", ".csv", ".md")
    return [project.root / PROJECT_FILE, *(file for kind in BUILT for file in project.files(kind, *suffixes))]


def named(node: Node | None, key: str) -> list[Node]:
    return [item for item in items_of(node, key) if text_of(item, "name")]


def name_of(node: Node | None) -> str:
    return rendered(text_of(node, "name"))


def column_key(name: str) -> str:
    """dbt users write one column as `id`, `ID` or `"ID"`."""
    return name.strip('"`').casefold()
