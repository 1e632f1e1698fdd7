"""Label every column: the team's own words first, and an engine for the rest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.expansion.comments import Comments
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.engines import open_engine
from nameguess.expansion.glossary import EntryIndex
from nameguess.expansion.rejections import without_rejected
from nameguess.formats.glossary import Entry, read_glossary
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.models.folder import ModelFolder
from nameguess.progress import tracked
from nameguess.ranking.teaching import Examples
from nameguess.schema.expansion import ExpandedTable, Expansion, Guess
from nameguess.schema.table import Column, Table

Glossary: TypeAlias = "str | PathLike[str] | Mapping[str, str] | Sequence[Glossary] | None"


def expand(
    source: Any,
    *,
    engine: str = "",
    model: str | PathLike[str] | None = None,
    decoder: str | None = None,
    url: str | None = None,
    send_values: bool = False,
    language: str = "auto",
    context: str = "",
    glossary: Glossary = None,
    encoding: str | None = None,
    header: int | str | None = None,
    dialect: str | None = None,
    schemas: Sequence[str] = (),
    tables: Sequence[str] = (),
    sample: bool = True,
    progress: bool = False,
    on_error: ErrorHandler = fail,
) -> list[Expansion]:
    """One `Expansion` for each column of `source`, in order.

    `source` is a path, a database URL, a list of column names, or a pandas, Polars or Arrow table. `glossary` is a
    file, a dictionary from names to labels, or a list of those. The other options are those of `nameguess expand`.
    An input that cannot be read raises `NameguessError`, unless `on_error` takes it.
    """
    options = EngineOptions(engine, None if model is None else str(model), decoder, url, send_values, language, context)
    entries = glossary_entries(glossary, encoding)
    found = read_tables(source, ReadOptions(encoding, dialect, schemas, tables, sample, header), on_error)
    return [column for table in expand_tables(found, options, entries, progress) for column in table.columns]


def glossary_entries(glossary: Glossary, encoding: str | None = None) -> list[Entry]:
    if isinstance(glossary, str | PathLike):
        return read_glossary(glossary, encoding)
    if isinstance(glossary, Mapping):  # as in a file, an entry without a label is passed over; pandas gives it NaN
        return [
            Entry(str(name), text.strip()) for name, text in glossary.items() if isinstance(text, str) and text.strip()
        ]
    return [entry for each in glossary or () for entry in glossary_entries(each, encoding)]


def examples_of(glossary: Iterable[Entry]) -> list[tuple[str, str]]:
    return [(entry.column, entry.label) for entry in glossary if not entry.rejected]


def expand_tables(
    tables: Sequence[Table],
    options: EngineOptions,
    glossary: Sequence[Entry] = (),
    progress: bool = False,
    examples: Examples = (),
    parts: bool = False,
) -> list[ExpandedTable]:
    """The glossary, the comments in `tables` and any further `examples` all teach the engine.

    With `parts`, the result keeps how the engine read each name.
    """
    if options.engine == "lexicon" and options.model and not Path(options.model).expanduser().is_dir():
        raise NameguessError(
            f"{options.model}: there is no such model folder, and --engine lexicon takes no other model"
        )
    comments, entries = Comments(tables, ModelFolder.open(options.model)), EntryIndex(glossary)
    examples = [*examples_of(glossary), *comments.examples(), *examples]

    def labelled(table: Table, position: int, column: Column, guess: Guess, source: str, title: str = "") -> Expansion:
        place = (*table.namespace, table.name)
        if chosen := entries.settle(column, place, guess):
            guess, source = chosen, "glossary"
        elif column.comment:
            guess, source = comments.settle(column, guess, source)
        if table.encoding_unsure and source != "glossary" and not (column.name + guess.label).isascii():
            guess, source = replace(guess, confidence=min(guess.confidence, 0.5)), options.engine  # it may be garbled
        location = place if position < 0 else (*place, *(column.path or [column.name]))
        answer = guess.label, guess.confidence, guess.alternatives
        return Expansion(table.name, position, column.name, *answer, source, location, title)

    engine, filled = open_engine(options, examples), [table for table in tables if table.columns]
    answers = engine.guess(filled) if filled else iter(())
    guesses: Iterable[list[Guess]] = (next(answers) if table.columns else [] for table in tables)
    if progress:
        guesses = tracked(guesses, [len(table.columns) for table in tables], "Expanding", "columns")
    expanded = []
    for table, name_guess, row in zip(tables, _name_guesses(tables, options, examples), guesses, strict=True):
        name = labelled(table, -1, Column(table.name, comment=table.comment), name_guess, "lexicon")
        columns = tuple(
            labelled(table, position, column, guess, options.engine, name.label)
            for position, (column, guess) in enumerate(zip(table.columns, row, strict=True))
        )
        read, fields = tuple(guess.parts for guess in row if parts), max((guess.fields for guess in row), default=())
        expanded.append(ExpandedTable(table, name, columns, read, fields))
    return without_rejected(expanded, glossary)


def _name_guesses(tables: Sequence[Table], options: EngineOptions, examples: Examples) -> list[Guess]:
    """The tables' own names go to the lexicon whatever the engine: models are tuned on column names."""
    names = sorted({table.name for table in tables} - {""})
    engine = open_engine(
        EngineOptions("lexicon", options.model, language=options.language, context=options.context), examples
    )
    guesses = dict(zip(names, engine.guess([Table.from_rows("", [name]) for name in names]), strict=True))
    return [guesses[table.name][0] if table.name else Guess("", 0.0) for table in tables]
