"""Rank the labels of a schema's columns: recognise its fields, propose, then weigh in two rounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nameguess.ranking.arrays import Array, best_first, group_sum, opens, owners, sizes, softmax
from nameguess.ranking.candidates import Candidates
from nameguess.ranking.features import FIRST, SECOND, Evidence, Groups
from nameguess.ranking.fields import Fields
from nameguess.ranking.knowledge import Knowledge
from nameguess.ranking.language import Language, Title
from nameguess.ranking.readings import Kind
from nameguess.ranking.recognition import Clues, Recognition, recognise
from nameguess.ranking.search import Beam
from nameguess.ranking.teaching import Teaching
from nameguess.ranking.terms import LETTERS, NAME, hashes, term
from nameguess.ranking.weights import Scorer
from nameguess.schema.table import Column, Table

DRAFT = Beam(width=4, paths=4, margin=6.0, slack=6.0)
DRAFT_COLUMNS = range(6, 600)
"""Fewer columns than these show no subject, and more show no more of it."""
STUTTER = -10.0
"""What a label loses for saying the same words twice in a row. Labelled sets do that too often to learn it from."""
STOCK_FIELDS = 3
"""So many of the fields that know a name propose their label for it."""


@dataclass
class Ranking:
    candidates: Candidates
    groups: Groups
    scores: Array
    """[path]"""
    scorers: Sequence[Scorer] = ()
    """Those that made the scores, each from the one before."""

    @property
    def features(self) -> dict[str, Array]:
        return values_of(self.groups)


@dataclass(frozen=True)
class Ranker:
    language: Language
    fields: Fields
    teaching: Teaching
    weights: Mapping[str, Scorer]
    """`first` and `second` for the two rounds, and `confidence`."""
    context: str = ""
    """What the user says that the schema is about."""
    hidden: Sequence[str] = ()
    """The keys of fields to do without."""
    muted: str = ""
    """A group of features to do without: each gives all of a column's candidates their mean."""

    def rank(self, tables: Sequence[Table]) -> Ranking:
        candidates = self.propose(tables)
        evidence = Evidence(candidates)
        groups = self._muting(candidates, evidence.groups(FIRST))
        candidates.belief = softmax(candidates.column_of_path, self.weights["first"](values_of(groups)))
        groups |= self._muting(candidates, evidence.groups(SECOND))
        scores = self.weights["second"](values_of(groups)) + STUTTER * evidence.stutters
        return Ranking(candidates, groups, scores, [self.weights["second"]])

    def _muting(self, candidates: Candidates, groups: Groups) -> Groups:
        column = candidates.column_of_path
        muted = (f._replace(values=group_sum(column, f.values * candidates.belief)) for f in groups.get(self.muted, ()))
        return groups | {self.muted: [*muted]} if self.muted in groups else groups

    def propose(self, tables: Sequence[Table]) -> Candidates:
        """A narrow search of some tables finds what the schema is about, and a wide one then favours that."""
        names = [[*map(self.language.pieces, [table.name, *table.names])] for table in tables]
        clues = _spelled(names)
        knowledge = self._knowledge(self._recognise(clues, tables), names)
        titles, columns = self._titles(tables, knowledge), sum(len(table.columns) for table in tables)
        if columns >= DRAFT_COLUMNS.start:
            step = 1 + columns // DRAFT_COLUMNS.stop
            sample = [replace(table, columns=table.columns[: DRAFT_COLUMNS.stop]) for table in tables[::step]]
            draft = Candidates(self.language, knowledge, sample, titles[::step], DRAFT)
            believed, shares = _believed(draft)
            recognition = self._recognise(clues + believed._replace(table=believed.table * step), tables)
            knowledge = self._knowledge(recognition, names, shares)
        return Candidates(self.language, knowledge, tables, titles, self.language.beam)

    def _recognise(self, clues: Clues, tables: Sequence[Table]) -> Recognition:
        hidden = np.array([field.key in self.hidden for field in self.fields.all])
        return recognise(self.fields, clues, len(tables), self.fields.likeness(self.context), hidden)

    def _knowledge(
        self, recognition: Recognition, names: list[list[tuple[str, ...]]], draft: tuple[Array, Array] | None = None
    ) -> Knowledge:
        knowledge = Knowledge(self.fields, recognition, self.teaching, draft)
        table_of = {"".join(pieces): table for table, row in enumerate(names) for pieces in row}
        letters, tables = [*table_of], np.array([*table_of.values()])
        asked, field, _ = self.fields.postings(term(NAME, hashes(letters)), recognition.hidden)
        order = best_first(asked, recognition.table_fits[tables[asked], field])
        known: dict[int, list[int]] = {i: [] for i, name in enumerate(letters) if name in self.teaching.stock}
        for name, number in zip(asked[order].tolist(), field[order].tolist(), strict=True):
            known.setdefault(name, []).append(number)
        for name, fields in known.items():
            knowledge.learn_stock(letters[name], fields[:STOCK_FIELDS])
        return knowledge

    def _titles(self, tables: Sequence[Table], knowledge: Knowledge) -> list[Title]:
        """The real words of each table's name, by the search alone."""
        if not any(table.name for table in tables):
            return [()] * len(tables)
        lone = [Table("", (Column(self.language.heading(table)),)) for table in tables]
        found = Candidates(self.language, knowledge, lone, [()] * len(lone), DRAFT)
        known = (
            (link for link, kind in found.steps(path) if kind != Kind.UNKNOWN) for path in found.first_paths.tolist()
        )
        return [tuple(word for link in links for word in self.language.title_words(link))[:10] for links in known]


def values_of(groups: Groups) -> dict[str, Array]:
    return {feature.name: feature.values for group in groups.values() for feature in group}


def _spelled(names: list[list[tuple[str, ...]]]) -> Clues:
    """The whole names, and their pieces."""
    whole = [["".join(pieces) for pieces in row if pieces] for row in names]
    parts = [[piece for pieces in row for piece in pieces if len(piece) > 1 and piece.isalpha()] for row in names]
    clues = [
        Clues(
            term(kind, hashes(text for row in rows for text in row)), owners(sizes(rows)), np.full(sizes(rows).sum(), w)
        )
        for kind, rows, w in ((NAME, whole, 2.0), (LETTERS, parts, 0.7))
    ]
    return clues[0] + clues[1]


def _believed(draft: Candidates) -> tuple[Clues, tuple[Array, Array]]:
    """The runs of atoms that the draft believes in, and the share of its names that has each more than once."""
    orders = 2 if draft.language.atom_ngrams is draft.language.ngrams else 3
    terms, path = np.concatenate(draft.terms[:orders]), np.tile(draft.path_of_atom, orders)
    likely = draft.belief[path] > 0.1
    terms, path = terms[likely], path[likely]
    order = terms.argsort()
    term_of = np.cumsum(opens(terms[order])) - 1
    names = group_sum(term_of, (draft.belief / draft.repeats)[path[order]])[opens(term_of)]
    shares = (names - 1).clip(min=0) / (draft.name_of_column.max() + 100)
    return Clues(terms, draft.table_of_path[path], draft.belief[path] * 0.4), (terms[order][opens(term_of)], shares)
