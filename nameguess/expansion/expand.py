"""Label every column: the team's own words first, and an engine for the rest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.engines import Examples, open_engine
from nameguess.expansion.rejections import without_rejected
from nameguess.expansion.vocabulary import Vocabulary, examples_in
from nameguess.formats.glossary import Entry, read_glossary
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.progress import tracked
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
    options = EngineOptions(engine, None if model is None else str(model), decoder, url, send_values, language)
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


def expand_tables(
    tables: Sequence[Table],
    options: EngineOptions,
    glossary: Sequence[Entry] = (),
    progress: bool = False,
    examples: Examples = (),
) -> list[ExpandedTable]:
    """The glossary, the comments in `tables` and any further `examples` all teach the engine."""
    if options.engine == "lexicon" and options.model and not Path(options.model).expanduser().is_dir():
        raise NameguessError(
            f"{options.model}: there is no such model folder, and --engine lexicon takes no other model"
        )
    accepted = [entry for entry in glossary if not entry.rejected]
    examples = [*((entry.column, entry.label) for entry in accepted), *examples_in(tables), *examples]
    vocabulary = Vocabulary(accepted)

    def labelled(table: Table, position: int, column: Column, guess: Guess, source: str) -> Expansion:
        place = (*table.namespace, table.name)
        guess, source = vocabulary.settle(column, place, guess) or (guess, source)
        if table.encoding_unsure and source != "glossary" and not (column.name + guess.label).isascii():
            guess, source = replace(guess, confidence=min(guess.confidence, 0.5)), options.engine  # it may be garbled
        location = place if position < 0 else (*place, *(column.path or [column.name]))
        return Expansion(
            table.name, position, column.name, guess.label, guess.confidence, guess.alternatives, source, location
        )

    engine, filled = open_engine(options, examples), [table for table in tables if table.columns]
    answers = engine.guess(filled) if filled else iter(())
    guesses: Iterable[list[Guess]] = (next(answers) if table.columns else [] for table in tables)
    if progress:
        guesses = tracked(guesses, [len(table.columns) for table in tables], "Expanding", "columns")
    expanded = []
    for table, name_guess, column_guesses in zip(
        tables, _name_guesses(tables, options, examples), guesses, strict=True
    ):
        name = labelled(table, -1, Column(table.name, comment=table.comment), name_guess, "lexicon")
        columns = (
            replace(labelled(table, position, column, guess, options.engine), table_label=name.label)
            for position, (column, guess) in enumerate(zip(table.columns, column_guesses, strict=True))
        )
        expanded.append(ExpandedTable(table, name, tuple(columns), tuple(guess.parts for guess in column_guesses)))
    return without_rejected(expanded, glossary)


def _name_guesses(tables: Sequence[Table], options: EngineOptions, examples: Examples) -> list[Guess]:
    """The tables' own names go to the lexicon whatever the engine: models are tuned on column names."""
    names = list(dict.fromkeys(table.name for table in tables))
    engine = open_engine(EngineOptions("lexicon", options.model, language=options.language), examples)
    guesses = dict(zip(names, engine.guess([Table.from_rows("", [name]) for name in names]), strict=True))
    return [guesses[table.name][0] for table in tables]
