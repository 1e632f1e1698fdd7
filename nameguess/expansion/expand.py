"""The main job: guess every label, ask about what stays doubtful, and learn from the answers."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.expansion.asking.questions import Question
from nameguess.expansion.asking.session import Session
from nameguess.expansion.engine import BUDGET, EngineOptions
from nameguess.expansion.glossary import warn_of_unknown_tables
from nameguess.expansion.guessing import guess_tables
from nameguess.expansion.learning.answers import Answers
from nameguess.expansion.results import Expansions
from nameguess.formats.answers import AnswersFile
from nameguess.formats.glossary import Entry, entries_in, read_glossary
from nameguess.formats.headings import Fields
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.readers.frames import frame_rows, is_frame
from nameguess.formats.readers.text import naming_errors
from nameguess.models.folder import ModelFolder
from nameguess.ranking.teaching import Examples
from nameguess.schema.expansion import ExpandedTable
from nameguess.schema.table import Table

Glossary: TypeAlias = "str | PathLike[str] | Mapping[str, str] | Sequence[Glossary] | Any"
"""`Any` stands for None and for data frames."""

_log = logging.getLogger(__name__)


def expand(
    source: Any,
    *,
    table: str = "",
    engine: str = "",
    model: str | PathLike[str] | None = None,
    decoder: str | None = None,
    url: str | None = None,
    send_values: bool = False,
    language: str = "auto",
    context: str = "",
    budget: int = BUDGET,
    answers: str | PathLike[str] | None = None,
    glossary: Glossary = None,
    glossary_fields: Fields = None,
    encoding: str | None = None,
    header: int | str | None = None,
    dialect: str | None = None,
    schemas: Sequence[str] = (),
    tables: Sequence[str] = (),
    sample: bool = True,
    progress: bool = False,
    on_error: ErrorHandler = fail,
) -> Expansions:
    """One `Expansion` for each column of `source`, in order.

    `source` is a path, a database URL, a list of column names, a pandas, Polars or Arrow table, or a dictionary of
    such tables by name. `table` names a source's only table. `glossary` is a file, a table, a dictionary from names
    to labels, or a list of those. The other options are those of `nameguess expand`.
    An input that cannot be read raises `NameguessError`, unless `on_error` takes it.
    """
    options = EngineOptions(engine, _text(model), decoder, url, send_values, language, context, budget, _text(answers))
    reading = ReadOptions(encoding, dialect, schemas, tables, sample, header)
    found, entries = _read(source, table, glossary, glossary_fields, reading, on_error)
    return Expansions(e for expanded in expand_tables(found, options, entries, progress) for e in expanded.columns)


def questions(
    source: Any,
    *,
    limit: int | None = None,
    table: str = "",
    glossary: Glossary = None,
    glossary_fields: Fields = None,
    progress: bool = False,
    on_error: ErrorHandler = fail,
    **options: Any,
) -> list[Question]:
    """What is worth asking about `source`, what settles most columns first. Options are as for `expand`."""
    reading = ReadOptions(**{each.name: options.pop(each.name) for each in fields(ReadOptions) if each.name in options})
    options |= {name: _text(options[name]) for name in ("model", "answers") if name in options}
    found, entries = _read(source, table, glossary, glossary_fields, reading, on_error)
    return open_session(found, EngineOptions(**options), entries, progress).questions(limit)


def expand_tables(
    tables: Sequence[Table],
    options: EngineOptions,
    glossary: Sequence[Entry] = (),
    progress: bool = False,
    examples: Examples = (),
) -> list[ExpandedTable]:
    """`examples` teach the engine, beside the glossary."""
    if options.answers and options.engine != "openai" and not Path(options.answers).exists():
        _log.warning("%s does not exist yet, so no answers are used.", options.answers)
    if options.engine == "openai" or options.answers:
        return open_session(tables, options, glossary, progress, examples).tables()
    if not glossary:
        return guess_tables(tables, options, glossary, progress, examples)
    answers = Answers(glossary, ModelFolder.open(options.model))
    return [*map(answers.apply, guess_tables(tables, options, glossary, progress, examples, parts=True))]


def open_session(
    tables: Sequence[Table],
    options: EngineOptions,
    glossary: Sequence[Entry] = (),
    progress: bool = False,
    examples: Examples = (),
) -> Session:
    """With the `openai` engine, its model has had its say."""
    session = Session(
        tables, options, glossary, AnswersFile(options.answers) if options.answers else None, progress, examples
    )
    if options.engine == "openai":
        from nameguess.expansion.asking.interview import Interview

        Interview(session, options).run(progress)
    return session


def _read(
    source: Any, name: str, glossary: Glossary, headings: Fields, reading: ReadOptions, on_error: ErrorHandler
) -> tuple[list[Table], list[Entry]]:
    entries = glossary_entries(glossary, reading.encoding, headings)
    tables = read_tables(source, reading, on_error)
    if name and len(tables) > 1:
        raise NameguessError(f"table= names a source's only table, and this one has {len(tables):,}: tables= selects")
    tables = [replace(table, name=name) for table in tables] if name else tables
    if not (reading.schemas or reading.tables):
        warn_of_unknown_tables(entries, tables)
    return tables, entries


def _text(path: str | PathLike[str] | None) -> str | None:
    return None if path is None else str(path)


def glossary_entries(glossary: Glossary, encoding: str | None = None, headings: Fields = None) -> list[Entry]:
    if isinstance(glossary, str | PathLike):
        return read_glossary(glossary, encoding, headings)
    if is_frame(glossary):
        with naming_errors("the glossary"):
            return entries_in({"": frame_rows(glossary)}, headings)
    if hasattr(glossary, "items"):  # or a Series. As in a file, an entry without a label is passed over
        return [
            Entry(str(name), text.strip()) for name, text in glossary.items() if isinstance(text, str) and text.strip()
        ]
    if not isinstance(glossary, Iterable | None):
        raise NameguessError(f"a glossary is a file, a data frame or a dictionary, not {type(glossary).__name__}")
    return [entry for each in glossary or () for entry in glossary_entries(each, encoding, headings)]
