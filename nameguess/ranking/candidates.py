"""The candidate labels of many columns, as flat arrays: tables have columns, columns paths, and paths steps."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nameguess.ranking.arrays import (
    Array,
    distinct,
    first_of_each,
    integers,
    members,
    numbering,
    offsets,
    owners,
    sizes,
    softmax,
)
from nameguess.ranking.knowledge import Knowledge
from nameguess.ranking.language import Language, Step, Title
from nameguess.ranking.lattice import Readings, flatten
from nameguess.ranking.readings import Link, Query
from nameguess.ranking.search import Beam, Found, search
from nameguess.ranking.terms import BASE, Paths, hashes
from nameguess.schema.table import Table

UNPRUNED = Beam(width=10, paths=10, margin=100.0, slack=100.0)


class Candidates(Paths):
    """Each column has at least one path, and no two of its paths have the same label but for inflection."""

    def __init__(
        self, language: Language, knowledge: Knowledge, tables: Sequence[Table], titles: Sequence[Title], beam: Beam
    ) -> None:
        self.knowledge, self.tables, self.titles = knowledge, tables, titles
        self.columns = [column for table in tables for column in table.columns]
        self.table_of_column = owners(sizes(table.columns for table in tables))
        self.pieces = [language.pieces(column.name) for column in self.columns]
        letters = hashes(map("".join, self.pieces))
        self.name_of_column = distinct(letters)[1]

        propose = language.proposer(knowledge, tables, titles)
        queries = (query for table, title in zip(tables, titles, strict=True) for query in propose(table, title))
        searched, query_of_column = _distinct(queries)
        readings, found = _searched(language, knowledge, searched, beam)
        counts = np.bincount(found.name, minlength=len(searched))
        found = found.take(members(counts, query_of_column))
        self.column_of_path, self.scores = owners(counts[query_of_column]), found.score
        self.first_paths, self.step_counts = offsets(counts[query_of_column]), found.step_count

        used, link_of_step = distinct(found.reading)
        self.kinds, self.channels, self.boosts = readings.kind[used], readings.channel[used], readings.boost[used]
        """[link]"""
        self.span_costs = found.span_cost
        """[step]"""
        path_of_step = owners(found.step_count)
        super().__init__(language, readings.links(used), link_of_step, path_of_step, letters[self.column_of_path])
        self.belief = softmax(self.column_of_path, 0.7 * self.scores)
        """[path]: by the search alone, until the ranker has weighed the paths."""

    @cached_property
    def table_of_path(self) -> Array:
        return np.asarray(self.table_of_column[self.column_of_path])

    @cached_property
    def repeats(self) -> Array:
        """[path]: how many columns have its name."""
        return np.asarray(np.bincount(self.name_of_column)[self.name_of_column][self.column_of_path])

    @cached_property
    def letter_counts(self) -> Array:
        """[link]"""
        return sizes([link.letters for link in self.links])

    def by_link(self, value: Callable[[Link], Any]) -> Array:
        return np.array([*map(value, self.links)], None if self.links else np.bool_)

    def sum_links(self, of_links: Array) -> Array:
        return self.sum_steps(of_links.astype(np.float64).take(self.link_of_step))

    def sum_steps(self, of_steps: Array) -> Array:
        return np.bincount(self.path_of_step, of_steps, len(self.scores))

    def sum_atoms(self, of_atoms: Array) -> Array:
        """`of_atoms` includes the edges."""
        return np.asarray(np.add.reduceat(of_atoms, self._first_atoms, dtype=np.float32))

    @cached_property
    def _first_atoms(self) -> Array:
        return offsets(self.atom_counts + 1)

    @cached_property
    def _steps(self) -> tuple[list[Step], list[int]]:
        steps = [*zip(self.links, self.kinds.tolist(), strict=True)]
        return [*map(steps.__getitem__, self.link_of_step.tolist())], [0, *self.step_counts.cumsum().tolist()]

    def steps(self, path: int) -> tuple[Step, ...]:
        steps, starts = self._steps
        return tuple(steps[starts[path] : starts[path + 1]])

    def text(self, path: int) -> str:
        """The label in lower case, with spaces between its words."""
        return " ".join(link.phrase for link, _ in self.steps(path) if link.phrase)


def _distinct(queries: Iterator[Query]) -> tuple[list[Query], Array]:
    """Lattices of the very same groups of spans are searched once. Those of like length are searched together."""
    every, numbers = [*queries], numbering()
    number = integers(numbers[q.length, *[(at, id(spans)) for at, spans in q.spans + q.forced]] for q in every)
    firsts = first_of_each(number)
    order = integers(every[i].length for i in firsts).argsort(kind="stable")
    return [every[i] for i in firsts[order]], order.argsort()[number]


def _searched(language: Language, knowledge: Knowledge, queries: list[Query], beam: Beam) -> tuple[Readings, Found]:
    blocks, lengths = numbering(), integers(query.length for query in queries)
    fillers = np.arange(len(language.fillers.phrases) if language.fillers else 0)
    if language.fillers:
        blocks[language.fillers]
    free, forced = flatten([q.spans for q in queries], blocks), flatten([q.forced for q in queries], blocks)
    readings = Readings(language, [*blocks], knowledge.expected)
    best = search(language.ngrams, readings, free, lengths, beam, fillers)
    found = Found.join([best, search(language.ngrams, readings, forced, lengths, UNPRUNED, fillers[:0])])
    kept = first_of_each(found.text * BASE + found.name)
    return readings, found.take(kept[found.name[kept].argsort(kind="stable")])
