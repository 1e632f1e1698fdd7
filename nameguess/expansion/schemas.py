"""Cut a large input into schemas, whose tables are each other's context, and work on them with all cores."""

import gc
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

from nameguess.schema.table import Table

SCHEMA_COLUMNS = 5000
"""Tables are each other's context up to about this many columns, which keeps memory flat."""

Result = TypeVar("Result")


def schemas_of(tables: Sequence[Table]) -> list[list[int]]:
    """The tables' indices, in groups of like size. Neither the groups nor their order depend on the order given."""
    order = sorted(range(len(tables)), key=lambda i: _place(tables[i]))
    total = sum(len(table.columns) for table in tables)
    groups: list[list[int]] = [[] for _ in range(-(-total // SCHEMA_COLUMNS))]
    before = 0
    for i in order:
        if tables[i].columns:
            groups[before * len(groups) // total].append(i)
            before += len(tables[i].columns)
    return [group for group in groups if group]


def by_schema(
    work: Callable[[list[Table]], list[Result]], tables: Sequence[Table], parallel: bool = True
) -> Iterator[Result]:
    """`work` gives one result for each table of a schema. They come in the tables' order, each as soon as it can."""
    groups, task = schemas_of(tables), partial(_without_collection, work, os.getpid())
    schemas = ([tables[i] for i in group] for group in groups)
    if not parallel or len(groups) < 2:
        return _in_order(groups, map(task, schemas))
    from joblib import Parallel, cpu_count, delayed

    # Beside psutil, joblib renews a worker whose caches have filled. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    workers = Parallel(min(cpu_count(), len(groups)), return_as="generator", max_nbytes=None, batch_size=1)
    return _in_order(groups, workers(map(delayed(task), schemas)))


def _in_order(groups: list[list[int]], results: Iterator[list[Result]]) -> Iterator[Result]:
    done: dict[int, Result] = {}
    pending = zip(groups, results, strict=True)
    for i in sorted(chain.from_iterable(groups)):
        while i not in done:
            done.update(zip(*next(pending), strict=True))
        yield done.pop(i)


def _without_collection(work: Callable[[list[Table]], Result], caller: int, schema: list[Table]) -> Result:
    """Ranking makes millions of small tuples and hardly a cycle; looking for cycles would be a quarter of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return work(schema)
    finally:
        if os.getpid() != caller:  # a worker's survivors are its caches, which would be walked again and again
            gc.collect()
            gc.freeze()
        if was_enabled:
            gc.enable()


def _place(table: Table) -> tuple[object, ...]:
    return table.namespace, table.name, table.names, [column.values for column in table.columns]
