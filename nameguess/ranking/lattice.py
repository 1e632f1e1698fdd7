"""The lattices of many names as flat arrays: spans of letters, and the readings that each may have."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nameguess.ranking.arrays import (
    Array,
    Tally,
    best_first,
    group_max,
    integers,
    members,
    numbering,
    offsets,
    owners,
    sizes,
)
from nameguess.ranking.readings import Block, Link, Placed, Spans
from nameguess.ranking.terms import POWERS, READING, RUN, Phrases, hashes, term

if TYPE_CHECKING:
    from nameguess.ranking.language import Language

BOOST = 0.8
"""The n-grams have seen much of what the fields expect, so a full boost would count it twice."""


class SpanArrays(NamedTuple):
    name: Array
    start: Array
    block: Array
    cost: Array


def flatten(lattices: Sequence[Placed], blocks: dict[Block, int]) -> SpanArrays:
    """The spans of all names, in the names' order. `blocks` is a `numbering`."""
    placed = [*chain.from_iterable(lattices)]
    groups: dict[int, Spans] = {id(spans): spans for _, spans in placed}
    numbers = dict(zip(groups, range(len(groups)), strict=True))
    starts, their_blocks, costs = [*zip(*chain.from_iterable(groups.values()), strict=True)] or [(), (), ()]
    group, lengths = integers(numbers[id(spans)] for _, spans in placed), sizes(groups.values())
    span, repeats = members(lengths, group), lengths[group]
    return SpanArrays(
        owners(sizes(lattices)).repeat(repeats),
        integers(starts)[span] + integers(offset for offset, _ in placed).repeat(repeats),
        integers(map(blocks.__getitem__, their_blocks))[span],
        np.array(costs, np.float32)[span],
    )


class Readings:
    """The readings of some blocks, by block, and within a block the likeliest out of context first.

    `expected` holds the probabilities that the recognised fields, the glossary and the schema give to terms. A phrase
    or a reading that they expect more than the lexicon does gets a boost.
    """

    def __init__(self, language: "Language", blocks: Sequence[Block], expected: Tally) -> None:
        ngrams, texts, self._blocks = language.ngrams, numbering(), blocks
        counts = sizes(block.phrases for block in blocks)
        self.block = block = owners(counts)
        phrase = integers(map(texts.__getitem__, chain.from_iterable(b.phrases for b in blocks)))
        phrases = Phrases(language, [*texts])
        self._texts, words, ends = phrases.texts, phrases.word_counts, phrases.word_counts.cumsum()

        # A dropped prefix has no words. It is read as the start of the name, once more.
        tokens, phrase_of_word = np.append(phrases.tokens, ngrams.start), owners(words)
        first, last = (tokens[np.where(words > 0, place, -1)] for place in (ends - words, ends - 1))
        second_last = np.where(words > 1, tokens[(ends - 2).clip(min=0)], np.where(words > 0, -1, ngrams.start))
        later = np.flatnonzero(words[phrase_of_word] > 1)
        steps = ngrams.in_sequence(phrase_of_word[later], tokens[later], ngrams.unknown)
        steps[later == (ends - words)[phrase_of_word[later]]] = 0
        inner = np.bincount(phrase_of_word[later], steps, len(words)).astype(np.float32)
        prior = (ngrams.unigrams[first] + inner) * (words > 0)
        inner[words == 0] = -ngrams.after(*np.full((3, 1), ngrams.start))[0]

        channel = np.fromiter(chain.from_iterable(b.channels for b in blocks), np.float32)
        channel -= prior[phrase] * np.array([b.joint for b in blocks], np.bool_)[block]
        readings = term(READING, hashes(b.letters for b in blocks)[block], phrases.hashes[phrase])
        lifts = _lifts(expected, term(RUN, phrases.hashes), prior)[phrase]
        boost = BOOST * np.log1p(lifts + _lifts(expected, readings, prior[phrase] + channel))
        joint_score = prior[phrase] + channel + boost

        order = best_first(block, joint_score)
        self._phrase = phrase = phrase[order]
        self.kind = np.fromiter(chain.from_iterable(b.kinds for b in blocks), np.uint8)[order]
        self.channel, self.boost, self.joint_score = channel[order], boost[order], joint_score[order]
        """[reading]: `joint_score` is log P(words, letters) out of context, with the boost."""
        self.cost = self.channel + self.boost + inner[phrase]
        """[reading]: what it adds to a path, but for the probability of its first word."""
        self.first, self.second_last, self.last = first[phrase], second_last[phrase], last[phrase]
        """[reading]: tokens. `second_last` is -1 for a phrase of one word."""
        self.hash, self.power = phrases.hashes[phrase], POWERS[phrases.atom_counts[phrase] % len(POWERS)]
        self.starts, self.lengths = offsets(counts), sizes(b.letters for b in blocks)
        """[block]: its first reading, and the number of its letters."""
        self.keys = block * 128.0 + (self.joint_score[self.starts[block]] - self.joint_score).clip(0, 127)
        """[reading]: rising, by block and then by how far it is behind the block's best."""

    def links(self, readings: Array) -> list[Link]:
        pairs = zip(self.block[readings].tolist(), self._phrase[readings].tolist(), strict=True)
        return [Link(self._blocks[block].letters, self._texts[phrase]) for block, phrase in pairs]


def _lifts(expected: Tally, terms: Array, usual: Array) -> Array:
    """How many times likelier each term is than the `usual` log-probability of its likeliest inflection."""
    lifts = expected[terms]
    some = np.flatnonzero(lifts)
    same = np.unique(terms[some], return_inverse=True)[1]
    lifts[some] *= np.exp(-group_max(same, usual[some])[same].clip(min=-40))
    return lifts
