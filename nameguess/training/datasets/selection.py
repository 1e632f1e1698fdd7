"""Spend a small training budget on the columns that teach the most."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from random import Random

from nameguess.evaluation.labelled import LabelledTable
from nameguess.jobs.settings import digest
from nameguess.rules.splitting import words
from nameguess.schema.table import Table

MOST_COLUMNS = 24
MOST_REPEATS = 4
READABLE_SHARE = 0.3
"""Copying a readable name is learned at once."""


def sample_sources(corpus: Iterable[tuple[str, Table]], shares: Mapping[str, float]) -> Iterator[Table]:
    """Each source's share of its tables. `*` stands for the sources that are not named."""
    for source, table in corpus:
        if Random(digest(table.names)).random() < shares.get(source, shares.get("*", 1.0)):
            yield table


def most_instructive(tables: Iterable[LabelledTable]) -> Iterator[LabelledTable]:
    """Labels that have come often, and most readable names, stay only as context. Dull tables are left out."""
    seen: Counter[tuple[str, ...]] = Counter()
    for labelled in tables:
        random, columns = Random(digest(labelled.table.names)), labelled.table.columns[:MOST_COLUMNS]
        labels = []
        for column, label in zip(columns, labelled.labels, strict=False):
            key = tuple(words(label or ""))
            readable = key == tuple(words(column.name))
            instructive = seen[key] < MOST_REPEATS and (not readable or random.random() < READABLE_SHARE)
            labels.append(label if instructive else None)
        if 3 * sum(map(bool, labels)) >= len(labels):
            seen.update(tuple(words(label)) for label in labels if label)
            yield LabelledTable(replace(labelled.table, columns=columns), tuple(labels))
