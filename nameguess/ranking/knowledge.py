"""What is known about one schema beyond the lexicon: its fields, its glossary, and what a first search found in it."""

import re
from collections import defaultdict
from collections.abc import Iterator

import marisa_trie
import numpy as np

from nameguess.ranking.arrays import Array, Tally
from nameguess.ranking.fields import Fields
from nameguess.ranking.readings import Block, Kind, Span, Spans
from nameguess.ranking.recognition import Recognition
from nameguess.ranking.teaching import Teaching
from nameguess.rules.splitting import NUMBERED

FROM_FIELDS, FROM_GLOSSARY, FROM_DRAFT = 0.5, 0.5, 0.25
"""How far each source's share of a term counts beside the lexicon's probability."""
UNBOOSTED = -20.0
"""The log-probability of a source's reading before its count there lifts it."""


class Knowledge:
    def __init__(
        self, fields: Fields, recognition: Recognition, teaching: Teaching, draft: tuple[Array, Array] | None = None
    ) -> None:
        """`draft` holds terms, and the share of the schema's names that has each."""
        self.fields, self.recognition, self.teaching = fields, recognition, teaching
        weights = recognition.weights
        terms, counts = fields.weighted(weights)
        trust = FROM_FIELDS * min(2 * recognition.fits.max(), 1.0) / (weights @ fields.sizes + 100)
        taught = teaching.counts.keys, teaching.counts.amounts * FROM_GLOSSARY / (teaching.size + 30)
        sources = [(terms, counts * trust), taught, *([(draft[0], draft[1] * FROM_DRAFT)] if draft else [])]
        terms, chances = map(np.concatenate, zip(*sources, strict=True))
        self.expected = Tally(terms, chances)
        """The probability of each term in this schema's names, as far as those sources know."""
        self._forms = [fields.short_forms(field) for field in np.flatnonzero(weights).tolist()]
        self._known = marisa_trie.Trie(set().union(*self._forms, teaching.short_forms))
        self.stock: dict[str, Spans] = defaultdict(tuple)
        """By a name's letters, the labels that it has in some field or in the glossary."""
        self._blocks: dict[str, Block] = {}

    def learn_stock(self, letters: str, fields: list[int]) -> None:
        labels = [label for field in fields for label in self.fields.stock_labels(field, letters)]
        if numbered := NUMBERED.fullmatch(letters):
            labels = [label for label in labels if re.findall(r"\d+", label) == [numbered[1]]]
        if labels := [*labels, *self.teaching.stock.get(letters, ())][:8]:
            self.stock[letters] = (Span(0, Block.of(letters, Kind.STOCK, dict.fromkeys(labels, -14.0), joint=True)),)

    def spans(self, letters: str, join: float = 0.0, whole: bool = False) -> Iterator[Span]:
        """The stretches that the fields or the glossary can read. `join` is what a late start costs."""
        for start in range(1 if whole else len(letters)):
            for known in self._known.prefixes(letters[start:]):
                if not whole or known == letters:
                    block = self._blocks.get(known) or self._blocks.setdefault(known, self._rival_readings(known))
                    yield Span(start, block, join if start else 0.0)

    def bound(self, piece: str) -> Spans:
        """The only readings of a piece that the glossary has spelled out; none for any other piece."""
        phrases = self.teaching.binding.get(piece)
        return (Span(0, Block.of(piece, Kind.TAUGHT, dict.fromkeys(phrases, -9.0), joint=True)),) if phrases else ()

    def _rival_readings(self, letters: str) -> Block:
        kinds = {phrase: Kind.FIELD for forms in self._forms for phrase in forms.get(letters, ())}
        kinds |= dict.fromkeys(self.teaching.short_forms.get(letters, ()), Kind.TAUGHT)
        return Block(letters, [*kinds], [*kinds.values()], [UNBOOSTED] * len(kinds), joint=True)
