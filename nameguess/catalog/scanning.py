"""Compare a source with the catalog, and label the columns that are new or have changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import NamedTuple
from uuid import uuid4

from nameguess.catalog.settings import OPTIONS, CatalogSettings, Source
from nameguess.errors import NameguessError
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.engines import Examples
from nameguess.expansion.expand import expand_tables, glossary_entries
from nameguess.expansion.vocabulary import examples_in
from nameguess.formats.comments import written_by_people
from nameguess.formats.glossary import Entry
from nameguess.formats.readers import read_tables
from nameguess.formats.sql.urls import redact
from nameguess.jobs.cluster import dask_client
from nameguess.jobs.settings import Progress, digest, ignore, naming_settings, with_settings
from nameguess.jobs.workspace import Workspace
from nameguess.schema.table import Table
from nameguess.store.catalog import Place, fingerprints, replace_columns
from nameguess.store.database import Row


@dataclass(frozen=True)
class Scan:
    source: str
    tables: int
    tables_expanded: int
    new: int
    changed: int
    unchanged: int
    removed: int
    problems: list[str]


class _Due(NamedTuple):
    """A table goes to the engine whole, as context, but only the columns at these positions get a new label."""

    table: Table
    columns: dict[int, tuple[Place, str]]


def scan(workspace: Workspace, settings: CatalogSettings, source: Source, progress: Progress = ignore) -> Scan:
    store, options, glossary = workspace.store, settings.engine_options(), glossary_entries(settings.glossary)
    model = [data.digest for data in workspace.model(options.model or "").values()]
    method = digest(asdict(options) | {"model": model or options.model}, glossary, workspace.shipped().digest)

    with store.lock(f"catalog-{digest(source.name)}"), naming_settings(OPTIONS):
        tables, problems = _read(source)
        known, due, present = fingerprints(store, source.name), [], set[Place]()
        for table, columns in _fingerprinted(tables, method):
            present.update(place for place, _ in columns)
            if stale := {i: column for i, column in enumerate(columns) if known.get(column[0]) != column[1]}:
                due.append(_Due(table, stale))

        changes: Counter[str] = Counter()
        total = sum(len(item.columns) for item in due)
        label = partial(_label, options, glossary, list(dict.fromkeys(examples_in(tables))))
        for rows in _on_dask(label, due, settings):
            places = [Place(row["location"], row["occurrence"]) for row in rows]
            for row, place in zip(rows, places, strict=True):
                row.update(change="changed" if place in known else "new", run=workspace.run)
            replace_columns(store, source.name, places, rows)
            changes.update(row["change"] for row in rows)
            progress(changes.total(), total)

        gone = set() if problems else known.keys() - present  # what could not be read may still be there
        replace_columns(store, source.name, gone, [])
    unchanged = len(present) - total
    return Scan(source.name, len(tables), len(due), changes["new"], changes["changed"], unchanged, len(gone), problems)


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
            location = (*table.namespace, table.name, *(column.path or [column.name]))
            comment = column.comment if written_by_people(column.comment) else ""
            columns.append((Place(location, seen[location]), digest(method, column.type, column.references, comment)))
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
    expanded = expand_tables([item.table for item in batch], options, glossary, examples=examples)
    return [
        place._asdict()
        | {name: getattr(column, name) for name in ("label", "confidence", "alternatives", "table_label")}
        | {"fingerprint": fingerprint, "labelled_by": column.source}
        for item, table in zip(batch, expanded, strict=True)
        for position, (place, fingerprint) in item.columns.items()
        for column in [table.columns[position]]
    ]
