"""Compare a source with the catalog, and label the columns that are new or have changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from functools import partial
from typing import NamedTuple
from uuid import uuid4

from nameguess.catalog.reviewing import glossary_files
from nameguess.catalog.settings import OPTIONS, CatalogSettings, Source
from nameguess.errors import NameguessError
from nameguess.expansion.asking.agenda import agenda
from nameguess.expansion.comments import Comments
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables, glossary_entries, open_session
from nameguess.expansion.glossary import name_key
from nameguess.formats.comments import written_by_people
from nameguess.formats.glossary import Entry
from nameguess.formats.readers import read_tables
from nameguess.formats.selection import is_usable
from nameguess.formats.sql.urls import redact
from nameguess.jobs.cluster import dask_client
from nameguess.jobs.code import code_digest
from nameguess.jobs.settings import Progress, digest, ignore, naming_settings, with_settings
from nameguess.jobs.workspace import Workspace
from nameguess.models.folder import ModelFolder
from nameguess.ranking.teaching import Examples
from nameguess.schema.table import Table
from nameguess.store.catalog import Place, known_columns, replace_columns, set_missing
from nameguess.store.database import Row, Store
from nameguess.store.runs import now


@dataclass(frozen=True)
class Scan:
    source: str
    tables: int
    tables_expanded: int
    new: int
    changed: int
    unchanged: int
    missing: int
    removed: int
    problems: list[str]


_OWN_PARTS = ("type", "foreign key", "comment")
_PARTS = (*_OWN_PARTS, "glossary", "engine or model", "nameguess version")
"""What a label depends on. A column's fingerprint is a digest of each, so that a change can name its reason."""


class _Due(NamedTuple):
    """A table goes to the engine whole, as context, but only the columns at these positions get a new label."""

    table: Table
    columns: dict[int, tuple[Place, str]]


def scan(workspace: Workspace, settings: CatalogSettings, source: Source, progress: Progress = ignore) -> Scan:
    store, options = workspace.store, settings.engine_options()
    with naming_settings(OPTIONS):
        glossary = glossary_entries(glossary_files(store, settings), headings=settings.glossary_fields)
    model = [data.digest for data in workspace.model(options.model or "").values()]
    engine = asdict(options) | {"model": model or options.model}
    method = _fingerprint(glossary, engine, (workspace.shipped().digest, code_digest(_label, Comments)))

    with store.lock(f"catalog-{digest(source.name)}"), naming_settings(OPTIONS):
        tables, problems = _read(source)
        known, due, present = known_columns(store, source.name), [], set[Place]()
        current = {(place, row["fingerprint"]) for place, row in known.items()}
        for table, columns in _fingerprinted(tables, method):
            present.update(place for place, _ in columns)
            if stale := {i: column for i, column in enumerate(columns) if column not in current}:
                due.append(_Due(table, stale))

        changes: Counter[str | None] = Counter()
        total = sum(len(item.columns) for item in due)
        label = partial(_label, options, glossary, [*Comments(tables, ModelFolder.open(options.model)).examples()])
        for rows in _on_dask(label, due, settings):
            places = [Place(row["location"], row["occurrence"]) for row in rows]
            for row, place in zip(rows, places, strict=True):
                change = _change(known.get(place), row)
                changes[change["change"] if change else None] += 1
                history = change | {"run": workspace.run} if change else known[place]
                row.update({key: history[key] for key in ("change", "run", "old_label", "reason")})
            replace_columns(store, source.name, places, rows)
            progress(changes.total(), total)

        patience = None if problems else timedelta(days=settings.keep_missing_days)
        missing, removed = _account_for(store, source.name, known, present, patience)
    new, changed = changes["new"], changes["changed"]
    return Scan(
        source.name, len(tables), len(due), new, changed, len(present) - new - changed, missing, removed, problems
    )


def _change(old: Row | None, new: Row) -> Row | None:
    """`None` if only the way of labelling differs, and the label came out the same."""
    if not old:
        return {"change": "new", "old_label": None, "reason": None}
    before, after = old["fingerprint"].split(), new["fingerprint"].split()
    differing = [part for part, a, b in zip(_PARTS, before, after, strict=False) if a != b]
    differing = differing if len(before) == len(after) else list(_PARTS[-1:])
    if old["label"] == new["label"] and not {*differing} & {*_OWN_PARTS}:
        return None
    return {"change": "changed", "old_label": old["label"], "reason": ", ".join(differing)}


def _account_for(
    store: Store, source: str, known: dict[Place, Row], present: set[Place], patience: timedelta | None
) -> tuple[int, int]:
    """How many columns are missing, and how many removed. `patience` is None if the source was read only in part.

    An empty folder, a half-written file and a revoked grant all look just like a deletion, so only time tells.
    """
    marked, today = {place for place, row in known.items() if row["missing_since"]}, now()
    set_missing(store, source, marked & present, None)
    if patience is None:
        return len(marked - present), 0
    absent = known.keys() - present
    gone = {place for place in absent if today - (known[place]["missing_since"] or today) >= patience}
    set_missing(store, source, absent - marked, today)
    replace_columns(store, source, gone, [])
    return len(absent - gone), len(gone)


def _fingerprint(*parts: object) -> str:
    return " ".join(digest(part)[:10] for part in parts)


def _read(source: Source) -> tuple[list[Table], list[str]]:
    """Problems leave here as text, because the exception behind one may quote the password."""
    errors: list[NameguessError] = []
    address, tables = "", []
    try:
        address = source.address()
        tables = read_tables(address, source.read_options(), errors.append)
    except NameguessError as error:
        errors.append(error)
    return tables, [with_settings(redact(str(error), address), OPTIONS) for error in errors]


def _fingerprinted(tables: Sequence[Table], method: str) -> Iterator[tuple[Table, list[tuple[Place, str]]]]:
    """Cell values and the comments that `nameguess apply` guessed do not make a column a changed one."""
    seen: Counter[tuple[str, ...]] = Counter()
    for table in tables:
        columns = []
        for column in table.columns:
            location = (*table.place, *(column.path or [column.name]))
            comment = column.comment if written_by_people(column.comment) else ""
            own = _fingerprint(column.type, column.references, comment)
            columns.append((Place(location, seen[location]), f"{own} {method}"))
            seen[location] += 1
        yield table, columns


def _on_dask(label: "partial[list[Row]]", due: list[_Due], settings: CatalogSettings) -> Iterator[list[Row]]:
    if not due:
        return
    from dask.system import CPU_COUNT
    from distributed import as_completed

    batches: list[list[_Due]] = []
    room = 0
    for item in due:
        if room <= 0:
            batches.append([])
            room = settings.batch_columns
        batches[-1].append(item)
        room -= len(item.table.columns)
    workers = min(settings.dask.workers or CPU_COUNT, len(batches))
    with dask_client(settings.dask.model_copy(update={"workers": workers})) as client:
        # As one callable, so that Dask neither searches the tables for tasks nor logs their cells.
        jobs = (client.submit(partial(label, batch), key=f"expand-{uuid4().hex}") for batch in batches)
        for future in as_completed(jobs, loop=client.loop):
            yield future.result()


def _label(options: EngineOptions, glossary: Sequence[Entry], examples: Examples, batch: list[_Due]) -> list[Row]:
    tables, unasked = [item.table for item in batch], set[str]()
    if options.engine == "openai":
        session = open_session(tables, options, glossary, examples=examples)
        expanded, unasked = session.tables(), {name_key(item.subject) for item in agenda(session, forms=False)}
    else:
        expanded = expand_tables(tables, options, glossary, examples=examples)
    return [
        place._asdict()
        | {name: getattr(column, name) for name in ("label", "confidence", "alternatives", "table_label")}
        | {"fingerprint": _provisional(fingerprint) if is_open else fingerprint, "labelled_by": column.source}
        for item, table in zip(batch, expanded, strict=True)
        for position, (place, fingerprint) in item.columns.items()
        for column in [table.columns[position]]
        for is_open in [name_key(column.column) in unasked and not is_usable(column)]
    ]


def _provisional(fingerprint: str) -> str:
    """For our own guess at a name that the model did not answer. It matches no engine, so the next scan asks again."""
    parts = fingerprint.split()
    parts[_PARTS.index("engine or model")] = "unanswered"
    return " ".join(parts)
