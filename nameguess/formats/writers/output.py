"""Where labels go: checked before the slow work, and written whole or not at all."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing, stamp_of
from nameguess.formats.glossary import holds_verdicts
from nameguess.formats.readers.folders import PROJECT_FILE, YAML_SUFFIXES, is_dbt_project, project_of_part, walk
from nameguess.formats.readers.formats import format_of
from nameguess.formats.readers.text import naming_errors
from nameguess.formats.selection import described, left_out, left_out_note, noise_note
from nameguess.formats.sheet import SheetRow
from nameguess.formats.writers import SELECTIVE_FORMATS, render
from nameguess.schema.expansion import SURE, ExpandedTable, Expansion
from nameguess.schema.table import Table

_EXTENSIONS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys(YAML_SUFFIXES, "dbt"),
    ".txt": "table",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".sql": "sql",
    ".ddl": "ddl",
}


def format_for(path: Path | None) -> str:
    """The format that an output's name asks for."""
    if path is None or not path.suffix:
        return "table"
    if path.suffix.lower() not in _EXTENSIONS:
        raise NameguessError(f"{path}: its extension names no output format: choose one with --format")
    return _EXTENSIONS[path.suffix.lower()]


@dataclass(frozen=True)
class Output:
    format: str
    path: Path | None = None
    """None is standard output."""
    inputs: Sequence[Path] = ()
    dialect: str | None = None
    min_confidence: float = SURE
    _sheets: dict[Path, tuple[int, ...]] = field(default_factory=dict, init=False, compare=False)
    """An output that someone may be reviewing, as `check` saw it."""

    def check(self) -> None:
        """Refuse now what would fail, or do harm, at the end."""
        if self.dialect:
            from nameguess.formats.sql.dialects import script_dialect

            script_dialect(self.dialect)
        if self.path:
            with naming_errors(self.path):
                self._check_path(self.path)
        elif self.format == "xlsx" and sys.stdout.isatty():
            raise NameguessError("a workbook cannot be shown in a terminal: add --output review.xlsx")

    def check_tables(self, tables: Sequence[Table]) -> None:
        """Refuse a missing dialect or a damaged YAML file before the labels are worked out."""
        if self.format == "dbt" and self.path:
            from nameguess.formats.dbt.writer import merge_descriptions

            merge_descriptions([], self.path)
        elif self.format in ("sql", "views"):
            blank = Expansion("", -1, "", "", 0, (), "")
            one_of_each = {table.dialect: table for table in tables}.values()
            rehearsal = [ExpandedTable(table, blank, (blank,) * len(table.columns)) for table in one_of_each]
            render(rehearsal, self.format, self.dialect)

    def write(self, tables: Sequence[ExpandedTable], questions: Sequence[SheetRow] = ()) -> list[str]:
        """Write the labels, and return what the user should be told."""
        notes = []
        if self.format == "dbt":
            notes += self._write_dbt(tables)
        else:
            self.send(render(tables, self.format, self.dialect, self.min_confidence, questions))
        labels = [e if self.format == "views" else described(e) for table in tables for e in table.columns]
        if self.format in SELECTIVE_FORMATS and (self.min_confidence or self.format != "markdown"):
            notes.append(left_out_note(left_out(labels, self.min_confidence), self.min_confidence))
        if self.format in ("sql", "dbt"):
            notes += noise_note(labels, self.min_confidence)
        return notes

    def _check_path(self, path: Path) -> None:
        if self.format == "dbt" and (path.is_dir() or path.suffix in YAML_SUFFIXES):
            if path.is_dir() != _is_dbt(path):
                raise NameguessError(f"{path}: give a dbt project's folder, or a YAML file of models or sources")
            _check_writable(path / PROJECT_FILE if path.is_dir() else path)
        else:
            _check_writable(path)
            if path.is_file() and any(path.samefile(file) for file in self._input_files()):
                raise NameguessError(f"{path} is one of the inputs: choose another --output")
            if {self.format, path.suffix.lower()[1:]} & {"csv", "xlsx"} and not _is_device(path):
                self._sheets[path] = stamp_of(path)
                if path.is_file() and holds_verdicts(path):
                    raise NameguessError(f"{path} holds reviewed rows, which would be lost: choose another --output")

    def _input_files(self) -> Iterator[Path]:
        for given in self.inputs:
            for file in walk(given, lambda error: None):
                if is_dbt_project(file):
                    from nameguess.formats.dbt.project import project_files

                    yield from project_files(file)
                elif os.path.exists(file) and (file == given or format_of(file)):  # noqa: PTH110 (it never raises)
                    yield file

    def _write_dbt(self, tables: Sequence[ExpandedTable]) -> list[str]:
        """Merge into the output. Without one, show the files of the input project as they would be."""
        from nameguess.formats.dbt.writer import merge_descriptions

        given = next((path for path in self.inputs if _is_dbt(path) or path.suffix in YAML_SUFFIXES), None)
        target = self.path or (given.parent if given and given.is_file() and _is_dbt(given) else given)
        merge = merge_descriptions(tables, target or Path(os.devnull), self.min_confidence)
        if self.path:
            files = {path: text.encode() for path, text in merge.files.items()}
            _replace_all(files, merge.check_unchanged, merge.scratch)
            return [*merge.skipped, *(f"Wrote {path}" for path in merge.files)]
        if target and target.is_dir():
            self.send(
                "---\n".join(f"# {path}\n{text.lstrip(chr(0xFEFF))}" for path, text in merge.files.items()).encode()
            )
            return [*merge.skipped, f"Nothing was changed: add --output {target} to merge this into the project."]
        self.send("".join(merge.files.values()).encode())
        return merge.skipped

    def send(self, data: bytes) -> None:
        if self.path:
            self._replace(self.path, data)
        elif self.format == "table":
            show(data.decode())
        else:
            _print(data)

    def _replace(self, path: Path, data: bytes) -> None:
        """A sheet that was saved in the meantime stays, and the labels go beside it."""

        def check_unchanged() -> None:
            if path in self._sheets and self._sheets[path] != stamp_of(path):
                beside = next(p for n in count(2) if not (p := path.with_stem(f"{path.stem}-{n}")).exists())
                _replace_all({beside: data})
                raise NameguessError(f"{path} was saved during this run, and is kept: the new labels are in {beside}")

        _replace_all({path: data}, check_unchanged)


def show(text: str) -> None:
    """Print text for people, in the terminal's own encoding."""
    _print(text.encode(sys.stdout.encoding or "utf-8", "backslashreplace"))


def _is_dbt(path: Path) -> bool:
    return is_dbt_project(path) or bool(project_of_part(path))


def _check_writable(path: Path) -> None:
    real = Path(os.path.realpath(path))
    if real.is_dir():
        raise NameguessError(f"{path} is a folder: give --output a file's name")
    if _is_device(path):
        return
    if not real.parent.is_dir():
        raise NameguessError(f"{path} cannot be written: the folder {path.parent} does not exist")
    if not os.access(real.parent, os.W_OK | os.X_OK) or (real.exists() and not os.access(real, os.W_OK)):
        raise NameguessError(f"{path} cannot be written: permission denied")


def _is_device(path: Path) -> bool:
    """`/dev/stdout` or a pipe, which is written to and never replaced."""
    return path.is_char_device() or path.is_fifo() or path.parent in (Path("/dev"), Path("/dev/fd"))


def _replace_all(
    files: Mapping[Path, bytes], last_check: Callable[[], None] = lambda: None, scratch: Path | None = None
) -> None:
    """No file is replaced until all are written, and `last_check` has passed."""
    path = None
    try:
        with ExitStack() as drafts:
            for path, data in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path if _is_device(path) else drafts.enter_context(replacing(path, scratch, keep_suffix=False))
                with draft.open("ab") as file:
                    file.write(data)
            last_check()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise NameguessError(f"{path} cannot be written: {first_line(error)}") from error


def _print(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
