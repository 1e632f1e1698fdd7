"""Guess every label on this machine: the team's own words first, and an engine for the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from sys import intern

from nameguess.errors import NameguessError
from nameguess.expansion.comments import Comments
from nameguess.expansion.descriptions import Descriptions
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.engines import open_engine
from nameguess.expansion.glossary import EntryIndex
from nameguess.expansion.learning.meanings import ambiguous_names, confirmed
from nameguess.expansion.ranked import RankedEngine
from nameguess.formats.glossary import Entry
from nameguess.models.folder import ModelFolder
from nameguess.progress import tracked
from nameguess.ranking.teaching import Examples
from nameguess.schema.expansion import ExpandedTable, Expansion, Guess
from nameguess.schema.table import Column, Table


def examples_of(glossary: Iterable[Entry]) -> list[tuple[str, str]]:
    """People's labels. What two letters mean in one table would bind them in all, so that does not teach."""
    given = (entry for entry in glossary if entry.label and not (entry.rejected or entry.is_guess))
    return [(e.column, e.label) for e in given if not (e.table and len(e.column) <= 2 and e.label.isascii())]


def guess_tables(
    tables: Sequence[Table],
    options: EngineOptions,
    glossary: Sequence[Entry] = (),
    progress: bool = False,
    examples: Examples = (),
    parts: bool = False,
) -> list[ExpandedTable]:
    """People's entries in the glossary, the comments in `tables` and any further `examples` all teach the engine.

    With `parts`, the result keeps how the engine read each name.
    """
    if options.engine == "lexicon" and options.model and not Path(options.model).expanduser().is_dir():
        raise NameguessError(
            f"{options.model}: there is no such model folder, and --engine lexicon takes no other model"
        )
    descriptions, entries = Descriptions(glossary), EntryIndex(glossary)
    comments = Comments(descriptions.as_comments(tables), ModelFolder.open(options.model))
    others = [*comments.examples(), *examples]
    examples = [*examples_of(glossary), *others]

    def labelled(table: Table, position: int, column: Column, guess: Guess, source: str, title: str = "") -> Expansion:
        place, description = table.place, descriptions.of(column, table)
        column = descriptions.as_comment(column, table) if description else column
        if chosen := entries.settle(column, place, guess):
            guess, source = chosen, "glossary"
        elif column.comment:
            guess, source = comments.settle(column, guess, source)
        if table.encoding_unsure and source != "glossary" and not (column.name + guess.label).isascii():
            guess, source = replace(guess, confidence=min(guess.confidence, 0.5)), options.engine  # it may be garbled
        location = place if position < 0 else (*place, *(column.path or [column.name]))
        answer = intern(guess.label), guess.confidence, tuple(map(intern, guess.alternatives))  # labels recur
        return Expansion(table.name, position, column.name, *answer, source, location, title, description)

    engine, filled = open_engine(options, examples, parts=parts), [table for table in tables if table.columns]
    answers = engine.guess(filled) if filled else iter(())
    if isinstance(engine, RankedEngine) and (ambiguous := ambiguous_names(glossary, filled)):
        answers = confirmed(filled, answers, open_engine(options, others).guess(filled), ambiguous)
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
    return expanded


def _name_guesses(tables: Sequence[Table], options: EngineOptions, examples: Examples) -> list[Guess]:
    """The tables' own names go to the lexicon whatever the engine: models are tuned on column names."""
    names = sorted({table.name for table in tables} - {""})
    plain = EngineOptions("lexicon", options.model, language=options.language, context=options.context)
    engine = open_engine(plain, examples, parts=False)
    guesses = dict(zip(names, engine.guess([Table.from_rows("", [name]) for name in names]), strict=True))
    return [guesses[table.name][0] if table.name else Guess("", 0.0) for table in tables]
