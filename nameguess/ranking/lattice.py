"""The lattices of many names as flat arrays: spans of letters, and the readings that each may have."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nameguess.ranking.arrays import (
    Array,
    Tally,
    best_first,
    distinct,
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


_RECORD = np.dtype(
    [
        *((name, np.int64) for name in ("hash", "power")),
        *((name, np.int32) for name in ("first", "second_last", "last", "kind")),
        *((name, np.uint32) for name in ("run", "reading")),
        *((name, np.float32) for name in ("prior", "inner", "channel")),
    ]
)
"""What the lexicon says of one reading, whatever the schema."""


class Readings:
    """The readings of some blocks, by block, and within a block the likeliest out of context first.

    `expected` holds the probabilities that the recognised fields, the glossary and the schema give to terms. A phrase
    or a reading that they expect more than the lexicon does gets a boost.
    """

    def __init__(self, language: "Language", blocks: Sequence[Block], expected: Tally) -> None:
        _pack(language, [block for block in blocks if block.packed is None])
        packed = [block.packed or b"" for block in blocks]
        records, counts = np.frombuffer(b"".join(packed), _RECORD), sizes(packed) // _RECORD.itemsize
        self._blocks, self.block = blocks, owners(counts)
        self.starts, self.lengths = offsets(counts), sizes([block.letters for block in blocks])
        """[block]: its first reading, and the number of its letters."""
        prior, joint = records["prior"], records["prior"] + records["channel"]
        lifts = _lifts(expected, records["run"], prior) + _lifts(expected, records["reading"], joint)
        boost = BOOST * np.log1p(lifts)

        self._order = order = best_first(self.block, joint + boost)
        records, self.boost = records.take(order), boost[order]
        self.kind, self.channel, self.hash, self.power = (
            records[n].copy() for n in ("kind", "channel", "hash", "power")
        )
        self.joint_score = joint[order] + self.boost
        """[reading]: log P(words, letters) out of context, with the boost."""
        self.cost = self.channel + self.boost + records["inner"]
        """[reading]: what it adds to a path, but for the probability of its first word."""
        self.first, self.second_last, self.last = (
            records[n].astype(np.int64) for n in ("first", "second_last", "last")
        )
        """[reading]: tokens. `second_last` is -1 for a phrase of one word."""
        self.keys = self.block * 128.0 + (self.joint_score[self.starts[self.block]] - self.joint_score).clip(0, 127)
        """[reading]: rising, by block and then by how far it is behind the block's best."""

    def links(self, readings: Array) -> list[Link]:
        blocks, places = self.block[readings], self._order[readings] - self.starts[self.block[readings]]
        pairs = zip(map(self._blocks.__getitem__, blocks.tolist()), places.tolist(), strict=True)
        return [Link(block.letters, block.phrases[place]) for block, place in pairs]


def _pack(language: "Language", blocks: Sequence[Block]) -> None:
    ngrams, texts, counts = language.ngrams, numbering(), sizes([block.phrases for block in blocks])
    block, phrase = owners(counts), integers(map(texts.__getitem__, chain.from_iterable(b.phrases for b in blocks)))
    phrases = Phrases(language, [*texts])
    words, ends, own = phrases.word_counts, phrases.word_counts.cumsum(), np.zeros(len(texts), _RECORD)

    # A dropped prefix has no words. It is read as the start of the name, once more.
    tokens, phrase_of_word = np.append(phrases.tokens, ngrams.start), owners(words)
    own["first"], own["last"] = (tokens[np.where(words > 0, place, -1)] for place in (ends - words, ends - 1))
    own["second_last"] = np.where(words > 1, tokens[(ends - 2).clip(min=0)], np.where(words > 0, -1, ngrams.start))
    later = np.flatnonzero(words[phrase_of_word] > 1)
    steps = ngrams.in_sequence(phrase_of_word[later], tokens[later], ngrams.unknown)
    steps[later == (ends - words)[phrase_of_word[later]]] = 0
    own["inner"] = np.bincount(phrase_of_word[later], steps, len(words))
    own["prior"] = (ngrams.unigrams[own["first"]] + own["inner"]) * (words > 0)
    own["inner"][words == 0] = -ngrams.after(*np.full((3, 1), ngrams.start))[0]
    own["hash"], own["power"] = phrases.hashes, POWERS[phrases.atom_counts % len(POWERS)]
    own["run"] = term(RUN, phrases.hashes)

    records = own.take(phrase)
    records["kind"] = integers(chain.from_iterable(b.kinds for b in blocks))
    records["channel"] = np.fromiter(chain.from_iterable(b.channels for b in blocks), np.float32)
    records["channel"] -= records["prior"] * np.array([b.joint for b in blocks], np.bool_)[block]
    records["reading"] = term(READING, hashes(b.letters for b in blocks)[block], records["hash"])
    data, bounds = records.tobytes(), [0, *(counts.cumsum() * _RECORD.itemsize).tolist()]
    for each, start, end in zip(blocks, bounds, bounds[1:], strict=False):
        each.packed = data[start:end]


def _lifts(expected: Tally, terms: Array, usual: Array) -> Array:
    """How many times likelier each term is than the `usual` log-probability of its likeliest inflection."""
    lifts = expected[terms := terms.astype(np.int64)]
    some = np.flatnonzero(lifts)
    same = distinct(terms[some])[1]
    lifts[some] *= np.exp(-group_max(same, usual[some])[same].clip(min=-40))
    return lifts
