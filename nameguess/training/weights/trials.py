"""Labelled schemas run through the ranker, in the ways that users bring theirs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice

import numpy as np

from nameguess.evaluation.labelled import LabelledTable, labelled_pairs
from nameguess.evaluation.metrics import exact_match
from nameguess.expansion.schemas import schemas_of
from nameguess.ranking.arrays import Array, softmax
from nameguess.ranking.candidates import Candidates
from nameguess.ranking.features import FIRST, SECOND, Evidence, Groups
from nameguess.ranking.ranker import Ranker, Ranking, values_of
from nameguess.ranking.teaching import Teaching
from nameguess.ranking.weights import Scorer
from nameguess.schema.table import Table
from nameguess.training.weights.listwise import Choices
from nameguess.training.weights.restyling import restyled

MOST_REPEATS = 3
"""A name with its label counts so many times, however many tables repeat it."""
LONE_TABLES = 8


@dataclass
class Trial:
    set: str
    mode: str
    candidates: Candidates
    labels: Sequence[str | None]
    """[column]"""
    weight: float

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.candidates)

    @cached_property
    def first(self) -> Groups:
        return self._evidence.groups(FIRST)

    def groups(self, first: Scorer) -> Groups:
        c = self.candidates
        c.belief = softmax(c.column_of_path, first(values_of(self.first)))
        return self.first | self._evidence.groups(SECOND)

    def ranking(self, groups: Groups, second: Scorer) -> Ranking:
        return Ranking(self.candidates, groups, second(values_of(groups)), [second])

    @cached_property
    def right(self) -> Array:
        """[path]"""
        c, labels = self.candidates, map(self.labels.__getitem__, self.candidates.column_of_path.tolist())
        return np.array([label is not None and exact_match(c.text(path), label) for path, label in enumerate(labels)])

    @cached_property
    def counted(self) -> Array:
        """[column]"""
        seen, counted = Counter[object](), []
        for pair in zip(self.candidates.pieces, self.labels, strict=True):
            seen[pair] += 1
            counted.append(pair[1] is not None and seen[pair] <= MOST_REPEATS)
        return np.array(counted)

    def choices(self, groups: Groups) -> Choices:
        column = self.candidates.column_of_path
        kept = np.flatnonzero((self.counted & (np.bincount(column, self.right) > 0))[column])
        features = {name: values[kept] for name, values in values_of(groups).items()}
        return Choices(features, column[kept], self.right[kept], self.weight)


def run_trials(name: str, tables: Sequence[LabelledTable], ranker: Ranker, weight: float) -> Iterator[Trial]:
    """The set as it is; half of it, with the other half as a glossary; some tables restyled; and some alone."""

    def trials(mode: str, asked: Sequence[LabelledTable], known: Sequence[LabelledTable] = ()) -> Iterator[Trial]:
        examples = labelled_pairs(known)
        taught, told = replace(ranker, teaching=Teaching(ranker.language, examples)), dict(examples)
        for schema in schemas_of([each.table for each in asked]):
            pairs = (pair for i in schema for pair in zip(asked[i].table.names, asked[i].labels, strict=True))
            if any(labels := [None if column in told else label for column, label in pairs]):
                yield Trial(name, mode, taught.propose([asked[i].table for i in schema]), labels, weight)

    yield from trials("whole", tables)
    yield from trials("half known", tables[1:200:2], tables[:200:2])
    some = [each for each in tables if 6 <= len(each.labels) <= 40 and any(each.labels)]
    if some and some[0].is_chinese:
        yield from trials("restyled", [*restyled(some[:: len(some) // 6 + 1])])
    alone = [each for each in tables if any(each.labels[:12])]
    for each, size in islice(zip(alone[:: len(alone) // LONE_TABLES + 1], cycle([2, 30, 5, 12])), LONE_TABLES):
        bare = Table.from_rows(each.table.name * (size > 12), each.table.names[:size])
        yield from trials("alone", [LabelledTable(bare, each.labels[:size])])
