"""Write labels into a database as comments."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.expansion.engine import BUDGET, EngineOptions
from nameguess.expansion.expand import Glossary, expand_tables, glossary_entries
from nameguess.expansion.glossary import warn_of_unknown_tables
from nameguess.formats.glossary import Entry, holds_new_answers, read_sheet
from nameguess.formats.headings import Fields
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.selection import REJECTED, is_reviewed
from nameguess.formats.sql.changing import carry_out
from nameguess.formats.sql.comments import require_comments
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.database import read_database
from nameguess.formats.sql.dialects import dialect_named
from nameguess.formats.sql.journal import recorded_runs
from nameguess.formats.sql.matching import match_labels
from nameguess.formats.sql.plan import Skip, make_plan
from nameguess.formats.sql.writing import Outcome
from nameguess.schema.expansion import SURE, Expansion
from nameguess.schema.table import Table


def apply(
    database: str | Path,
    sheet: str | Path | None = None,
    *,
    write: bool = False,
    undo_dir: str | Path = "nameguess-undo",
    min_confidence: float = SURE,
    glossary: Glossary = None,
    glossary_fields: Fields = None,
    schemas: Sequence[str] = (),
    tables: Sequence[str] = (),
    sample: bool = True,
    encoding: str | None = None,
    engine: str = "",
    model: str | None = None,
    decoder: str | None = None,
    url: str | None = None,
    send_values: bool = False,
    language: str = "auto",
    context: str = "",
    budget: int = BUDGET,
    answers: str | None = None,
    progress: bool = False,
    on_error: ErrorHandler = fail,
) -> Outcome:
    """Plan comments for a database, from a review sheet or else from its own expansion. Only `write` changes it."""
    address = Address.of(database)
    require_comments(dialect_named(address.dialect.name))
    reading = ReadOptions(schemas=schemas, tables=tables, sample=sample)
    if sheet and glossary:
        raise NameguessError("a sheet already holds the labels: give either a sheet or --glossary")
    options = EngineOptions(engine, model, decoder, url, send_values, language, context, budget, answers)
    labels = [e for e in read_sheet(sheet, encoding) if _is_wanted(e, reading)] if sheet else []
    entries = glossary_entries(sheet or glossary, encoding, glossary_fields)
    if not sheet:
        labels = _expand(found := read_database(database, reading, on_error), options, entries, progress)
        if not (schemas or tables):
            warn_of_unknown_tables(entries, found)
    elif holds_new_answers(sheet, encoding):
        found = read_database(database, reading, lambda _: None)
        fresh = {(id(t), id(c)): e for t, c, e in match_labels(_expand(found, options, entries, progress), found)}
        unreviewed = {id(e): fresh[id(t), id(c)] for t, c, e in match_labels(labels, found) if _is_open(e)}
        labels = [unreviewed.get(id(e), e) for e in labels]
    # Read again after expanding, which may take long: people may have written comments or changed columns since.
    current = read_database(database, replace(reading, sample=False), on_error if sheet else lambda _: None)
    if not current and (schemas or tables):
        raise NameguessError("no table matches --schema and --table")
    matched = list(match_labels(labels, current))
    if sheet and not matched:
        raise NameguessError(f"{sheet}: none of its columns is in {address.name}")
    unmatched = len(labels) - len(matched)
    if sheet and all(column for _, column, _ in matched):  # the sheet has no rows for the tables' own names
        bare = {table.sql_name: replace(table, columns=()) for table, _, _ in matched if not table.comment}
        names = _expand(list(bare.values()), EngineOptions("lexicon", language=language), entries, progress=False)
        matched = list(match_labels([*labels, *names], current))
    ours = {(e.location, e.after) for run in recorded_runs(Path(undo_dir), address).values() for e in run}
    plan = make_plan(matched, address.dialect, min_confidence, ours)
    if unmatched:
        plan.skipped[Skip.UNMATCHED] = unmatched
    if write and plan.changes:
        return carry_out(plan, address, Path(undo_dir), on_error)
    return Outcome(plan.changes, plan.skipped)


def _is_open(label: Expansion) -> bool:
    return not (is_reviewed(label) or label.source == REJECTED)


def _is_wanted(label: Expansion, reading: ReadOptions) -> bool:
    namespace = label.location[:-2]
    return reading.wants_table(label.table, namespace) and all(map(reading.wants_schema, namespace[-1:]))


def _expand(tables: list[Table], options: EngineOptions, entries: list[Entry], progress: bool) -> list[Expansion]:
    if not tables:
        return []
    # A glossary's label that an earlier run wrote must not teach twice, or a second run would guess differently.
    known = {entry.label for entry in entries if entry.label and not entry.rejected}
    for i, table in enumerate(tables):
        columns = tuple(replace(c, comment="") if c.comment in known else c for c in table.columns)
        tables[i] = replace(table, columns=columns, comment="" if table.comment in known else table.comment)
    return [label for e in expand_tables(tables, options, entries, progress) for label in (e.name, *e.columns)]
