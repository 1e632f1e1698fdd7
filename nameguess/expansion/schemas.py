"""Cut a large input into schemas, whose tables are each other's context, and work on them with all cores."""

from collections.abc import Callable, Iterator, Sequence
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
    groups = schemas_of(tables)
    schemas = ([tables[i] for i in group] for group in groups)
    results: Iterator[list[Result]] = map(work, schemas)
    if parallel and len(groups) > 2:
        from joblib import Parallel, cpu_count, delayed

        workers = Parallel(min(cpu_count(), len(groups)), return_as="generator", max_nbytes=None, batch_size=1)
        results = workers(map(delayed(work), schemas))
    done: dict[int, Result] = {}
    pending = zip(groups, results, strict=True)
    for i in range(len(tables)):
        while i not in done:
            done.update(zip(*next(pending), strict=True))
        yield done.pop(i)


def _place(table: Table) -> tuple[object, ...]:
    return table.namespace, table.name, table.names, [column.values for column in table.columns]
