"""The `lexicon` and `local` engines: propose, score, fuse."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from nameguess.expansion.candidates import Candidates, Features
from nameguess.expansion.evidence import gather_evidence
from nameguess.expansion.fusion import Fusion
from nameguess.expansion.labels import render
from nameguess.expansion.proposals import Proposer
from nameguess.expansion.shortlist import Shortlist, shortlists, signals
from nameguess.expansion.teaching import Teaching
from nameguess.lexicon.breadth import Breadth
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.reading import Kind
from nameguess.lexicon.suitability import Suitability
from nameguess.schema.expansion import Guess, Part
from nameguess.schema.table import Table

SCHEMA_COLUMNS = 5000
"""Tables are each other's context up to about this many columns, which keeps memory flat."""

SUREST = 0.99
UNEXPLAINED = 0.3
"""Some labelled sets leave such a name as it is, but it is no more readable for that."""
HOPELESS = 0.04
"""Below this confidence a guess is only an alternative, and the name comes back as it is."""


class Judge(Protocol):
    """A second opinion on the shortlists."""

    fusion: Fusion

    def rescore(self, tables: Sequence[Table], lists: Sequence[list[Shortlist]]) -> Iterator[list[Shortlist]]: ...


class Ranker:
    def __init__(
        self,
        lexicon: Lexicon,
        network: Suitability,
        fusion: Fusion,
        teaching: Teaching,
        breadth: Breadth,
        judge: Judge | None = None,
    ) -> None:
        self.lexicon, self._network, self._fusion = lexicon, network, fusion
        self._teaching, self._breadth, self._judge = teaching, breadth, judge
        self._proposer = Proposer(lexicon, teaching, breadth)

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        return ([self.decide(shortlist) for shortlist in table] for table in self.rank(tables))

    def rank(self, tables: Sequence[Table]) -> Iterator[list[Shortlist]]:
        for schema in schemas_of(tables):
            yield from (
                self._judge.rescore(schema, self._shortlists(schema)) if self._judge else self._shortlists(schema)
            )

    def _shortlists(self, schema: Sequence[Table]) -> list[list[Shortlist]]:
        with without_collection():
            candidates, features = self.weigh(schema)
            return shortlists(candidates, features, self._fusion.score(features), self._breadth.shortlist)

    def weigh(self, tables: Sequence[Table]) -> tuple[Candidates, Features]:
        candidates = Candidates(self._proposer.propose(tables))
        return candidates, gather_evidence(candidates, self.lexicon, self._network, self._teaching, self._fusion)

    def decide(self, shortlist: Shortlist) -> Guess:
        name, ranked = shortlist.proposal.column.name, shortlist.distinct(self.lexicon.lemma)
        readings = ranked[0][0].path.readings
        if not readings:
            return Guess(name, 0.0)
        confidence = (self._judge.fusion if self._judge else self._fusion).confidence(signals(*ranked[0]))
        labels = [render(name, candidate.path.readings, self._teaching.spellings) for candidate, _ in ranked[:5]]
        if confidence < HOPELESS and not any(r.kind == Kind.INTACT and len(r.short) > 2 for r in readings):
            labels.insert(0, name)
        lessons = [({(r.short, r.words) for r in c.path.readings}, share) for c, share in ranked]
        shares = [sum(share for seen, share in lessons if (r.short, r.words) in seen) for r in readings]
        parts = tuple(Part(r.short, " ".join(r.words), r.kind.name, p) for r, p in zip(readings, shares, strict=True))
        label, *others = dict.fromkeys(labels)
        most = UNEXPLAINED if all(r.kind == Kind.UNKNOWN for r in readings) else SUREST
        return Guess(label, round(min(confidence, most), 3), tuple(others[:4]), parts)


@contextmanager
def without_collection() -> Iterator[None]:
    """The search makes millions of tuples and no cycle; looking for cycles would be a quarter of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def schemas_of(tables: Sequence[Table]) -> Iterator[Sequence[Table]]:
    start = columns = 0
    for end, table in enumerate(tables, 1):
        columns += len(table.columns)
        if columns >= SCHEMA_COLUMNS or end == len(tables):
            yield tables[start:end]
            start, columns = end, 0
