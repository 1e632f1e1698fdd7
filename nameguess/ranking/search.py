"""A beam search by P(words) × P(letters | words), which takes one letter of many names at a time."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nameguess.ranking.arrays import (
    Array,
    best_first,
    first_of_each,
    group_max,
    members,
    offsets,
    owners,
    ranges,
    ranks,
)
from nameguess.ranking.lattice import Readings, SpanArrays
from nameguess.ranking.ngrams import NGrams
from nameguess.ranking.terms import BASE

CHUNK = 400
"""So many names are searched together, whose arrays then stay in the processor's cache."""
SMALL_WORD = -8.0
"""The least log-probability of a small word that the name leaves out."""


class Beam(NamedTuple):
    width: int
    """The hypotheses that go on from each letter."""
    paths: int
    margin: float
    """How far, in log-probability, a hypothesis may be behind the best one at its letter."""
    slack: float
    """How far a reading may be behind the best way through the name, out of context."""


class Found(NamedTuple):
    """Paths, each with a run of steps."""

    name: Array
    score: Array
    text: Array
    """[path]: the hash of its label."""
    step_count: Array
    reading: Array
    """[step]"""
    span_cost: Array

    def take(self, paths: Array) -> "Found":
        steps = members(self.step_count, paths)
        return Found(*(part[paths] for part in self[:4]), *(part[steps] for part in self[4:]))

    @classmethod
    def join(cls, parts: list["Found"]) -> "Found":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class _Hypotheses(NamedTuple):
    name: Array
    score: Array
    second_last: Array
    last: Array
    text: Array
    parent: Array
    """Its number in the history of those that went on; -1 at the name's start."""
    reading: Array
    span_cost: Array

    def take(self, chosen: Array) -> "_Hypotheses":
        return _Hypotheses(*(part[chosen] for part in self))

    @classmethod
    def join(cls, parts: list["_Hypotheses"]) -> "_Hypotheses":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


def search(ngrams: NGrams, readings: Readings, spans: SpanArrays, lengths: Array, beam: Beam, fillers: Array) -> Found:
    """The best paths of each name, by name. `fillers` are the readings that have no letters."""
    found = []
    for first in range(0, len(lengths), CHUNK):
        low, high = spans.name.searchsorted([first, first + CHUNK])
        chunk = SpanArrays(spans.name[low:high] - first, *(part[low:high] for part in spans[1:]))
        paths = _Search(ngrams, readings, beam, fillers).run(chunk, lengths[first : first + CHUNK])
        found.append(paths._replace(name=paths.name + first))
    return Found.join(found)


class _Search:
    def __init__(self, ngrams: NGrams, readings: Readings, beam: Beam, fillers: Array) -> None:
        self._ngrams, self._readings, self._beam, self._fillers = ngrams, readings, beam, fillers
        self._history: list[_Hypotheses] = []

    def run(self, spans: SpanArrays, lengths: Array) -> Found:
        ngrams, beam, count = self._ngrams, self._beam, len(lengths)
        keys, reading, span_cost = self._edges(spans, lengths)
        letters, tokens = self._readings.lengths[self._readings.block[reading]], self._readings.first[reading]
        costs, nodes = self._readings.cost[reading] + span_cost, offsets(lengths + 1)
        best = np.full((lengths + 1).sum(), -np.inf, np.float32)
        start, none, zero = np.full(count, ngrams.start), np.full(count, -1), np.zeros(count, np.float32)
        arrived: dict[int, list[_Hypotheses]] = defaultdict(list)
        opening = _Hypotheses(np.arange(count), zero, start, start, 0 * none, none, none, zero)
        arrived[0], ended, best[nodes] = [opening], [opening.take(lengths == 0)], 0
        for at in range(lengths.max()):
            if not arrived[at]:
                continue
            now, number = self._keep(self._pruned(_Hypotheses.join(arrived.pop(at)), beam.width))
            if at and len(self._fillers):
                now, number = self._with_fillers(now, number)
            node = (at * count + now.name) * 128.0
            low, behind = keys.searchsorted(node), best[nodes[now.name] + at] - now.score
            tried = (keys.searchsorted(node + beam.slack - behind * 0.8, "right") - low).clip(min=0)
            parent, edge = owners(tried), ranges(low, tried)
            rows = ngrams.rows(now.second_last, now.last)
            score = now.score[parent] + ngrams.following(rows, parent, tokens[edge]) + costs[edge]
            target = (nodes[now.name] + at)[parent] + letters[edge]
            np.maximum.at(best, target, score)
            kept = np.flatnonzero(score > best[target] - beam.margin)
            kept = kept[best_first(target[kept], score[kept])]
            kept = kept[ranks(target[kept]) < 2 * beam.paths]
            parent, edge = parent[kept], edge[kept]
            longer = self._extended(now, number, parent, reading[edge], score[kept], span_cost[edge])
            ends = np.where(at + letters[edge] == lengths[longer.name], -1, at + letters[edge])
            for end in np.unique(ends).tolist():
                (ended if end < 0 else arrived[end]).append(longer.take(np.flatnonzero(ends == end)))
        last = _Hypotheses.join(ended)
        closing = ngrams.after(last.second_last, last.last, np.full(len(last.name), ngrams.end))
        return self._traced(self._pruned(last._replace(score=last.score + closing, last=0 * last.last), beam.paths))

    def _edges(self, spans: SpanArrays, lengths: Array) -> tuple[Array, Array, Array]:
        """The readings worth trying, by start, name and slack: a sort key of those three, the reading, its span's cost.

        A reading's slack is how far the best way through it is behind the best way, without the n-grams' context.
        """
        readings, nodes = self._readings, offsets(lengths + 1)
        source = nodes[spans.name] + spans.start
        target, joint = source + readings.lengths[spans.block], readings.joint_score[readings.starts[spans.block]]
        joint = joint + spans.cost
        up_to, from_on = np.full((2, (lengths + 1).sum()), -1e4, np.float32)
        up_to[nodes] = from_on[nodes + lengths] = 0
        order = spans.start.argsort()
        by_start = np.split(order, np.flatnonzero(np.diff(spans.start[order])) + 1)
        for some in by_start:
            np.maximum.at(up_to, target[some], up_to[source[some]] + joint[some])
        for some in reversed(by_start):
            np.maximum.at(from_on, source[some], from_on[target[some]] + joint[some])
        behind = (from_on[nodes[spans.name]] - up_to[source] - joint - from_on[target]).clip(min=0)

        low = readings.starts[spans.block]
        room = self._beam.slack - behind
        counts = (readings.keys.searchsorted(spans.block * 128.0 + room, "right") - low) * (room >= 0)
        span, reading = owners(counts), ranges(low, counts)
        keys = ((spans.start * len(lengths) + spans.name - spans.block) * 128.0 + behind)[span] + readings.keys[reading]
        order = keys.argsort()
        return keys[order], reading[order], spans.cost[span[order]]

    def _pruned(self, some: _Hypotheses, width: int) -> _Hypotheses:
        """The best way to each of the best few labels. Inflections stay apart until the next word has chosen one."""
        order = np.flatnonzero(some.score > group_max(some.name, some.score)[some.name] - self._beam.margin)
        order = order[best_first(some.name[order], some.score[order])]
        order = order[first_of_each((some.text[order] * BASE + some.last[order]) * BASE + some.name[order])]
        return some.take(order[ranks(some.name[order]) < width])

    def _keep(self, some: _Hypotheses) -> tuple[_Hypotheses, Array]:
        number = sum(len(kept.name) for kept in self._history) + np.arange(len(some.name))
        self._history.append(some)
        return some, number

    def _extended(
        self, before: _Hypotheses, number: Array, parent: Array, reading: Array, score: Array, span_cost: Array
    ) -> _Hypotheses:
        readings = self._readings
        second_last = np.where(readings.second_last[reading] < 0, before.last[parent], readings.second_last[reading])
        text = before.text[parent] * readings.power[reading] + readings.hash[reading]
        state = second_last, readings.last[reading], text
        return _Hypotheses(before.name[parent], score, *state, number[parent], reading, span_cost)

    def _with_fillers(self, now: _Hypotheses, number: Array) -> tuple[_Hypotheses, Array]:
        """People leave out the words that go without saying, so a filler's probability counts more than once."""
        leaders = np.flatnonzero((ranks(now.name) < 3) & (now.last != self._ngrams.start))
        context = np.arange(len(leaders)).repeat(len(self._fillers))
        reading = np.tile(self._fillers, len(leaders))
        rows = self._ngrams.rows(now.second_last[leaders], now.last[leaders])
        step = self._ngrams.following(rows, context, self._readings.first[reading])
        likely = np.flatnonzero(1.3 * step + self._readings.channel[reading] > SMALL_WORD)
        parent, reading = leaders[context[likely]], reading[likely]
        score = now.score[parent] + step[likely] + self._readings.channel[reading]
        filled, more = self._keep(self._extended(now, number, parent, reading, score, 0.3 * step[likely]))
        filled = filled._replace(score=filled.score + filled.span_cost)
        return _Hypotheses.join([now, filled]), np.append(number, more)

    def _traced(self, last: _Hypotheses) -> Found:
        _, at = self._keep(last)
        history, trail = _Hypotheses.join(self._history), []
        while (at >= 0).any():
            trail.append(at := np.where((at >= 0) & (history.reading[at] >= 0), at, -1))
            at = np.where(at >= 0, history.parent[at], -1)
        backwards = np.array(trail[::-1], np.int64).reshape(len(trail), len(last.name)).T
        steps, counts = backwards[backwards >= 0], (backwards >= 0).sum(1)
        return Found(last.name, last.score, last.text, counts, history.reading[steps], history.span_cost[steps])
