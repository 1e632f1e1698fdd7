"""Propose: the likeliest sequences of words behind a name, by P(words) × P(name | words)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import inf
from operator import attrgetter, itemgetter
from typing import NamedTuple

from nameguess.lexicon.lexicon import LONGEST_WORD, Lexicon
from nameguess.lexicon.ngrams import END, START
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.lookups import acronyms
from nameguess.rules.splitting import SYMBOLS

SYMBOL_SET = frozenset(SYMBOLS)
JOIN = -2.0
"""The log-probability that nothing marks the start of a word."""
UNLIKELY = -13.0
WIDTH = 10
TAIL = 30
"""Hypotheses beyond the beam, up to this many, go on only with a word that has been seen after theirs."""
PATHS = 24
BEAM_MARGIN = 9.0
EDGE_MARGIN = 9.0
"""A reading is tried if, out of context, the best way through its piece is at most this much better."""


class Path(NamedTuple):
    score: float
    readings: tuple[Reading, ...]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple([word for reading in self.readings for word in reading.words])


class Edge(NamedTuple):
    reading: Reading
    length: int
    cost: float
    slack: float
    """How far, out of context, the best way through it is behind the best way through the piece."""


Hypothesis = tuple[float, str, str, tuple[Reading, ...]]
"""Score, the last two tokens, and the readings so far."""


class Lattice:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._edges = lru_cache(maxsize=2**14)(self._piece_edges)
        self._readings = lru_cache(maxsize=2**14)(self._whole_piece_readings)
        self._fillers = lru_cache(maxsize=2**16)(self._likely_fillers)

    def search(self, pieces: Sequence[str], hints: Sequence[Reading] = ()) -> list[Path]:
        """The best paths through lower-case `pieces`. `hints` are readings that the lexicon does not have."""
        edges = [leaving for piece in pieces for leaving in self._edges(piece, _within(piece, hints))]
        for start, edge in self._split_words(pieces):
            edges[start] = [edge, *edges[start]]
        row = self.lexicon.ngrams.row
        arrived: list[list[Hypothesis]] = [[(0.0, START, START, ())], *([] for _ in edges)]
        for start, leaving in enumerate(edges):
            if not leaving or not arrived[start]:
                continue
            best = _best(arrived[start], TAIL)
            beam = best[:WIDTH]
            floor = beam[0][0] - BEAM_MARGIN
            beam += [
                (score + step, last, filler.tokens[0], (*readings, filler))
                for score, second_last, last, readings in beam[:4]
                for filler, step in self._fillers(second_last, last)
            ]
            for rank, (score, second_last, last, readings) in enumerate(beam + best[WIDTH:]):
                (trigrams, to_bigrams), (bigrams, to_unigrams) = row(second_last, last), row(last)
                room, in_tail = score - floor + 2, rank >= len(beam)
                for reading, length, cost, slack in leaving[:4] if in_tail else leaving:
                    if slack > room:
                        break
                    tokens = reading.tokens
                    if in_tail and tokens[0] not in bigrams:
                        continue
                    step = trigrams.get(tokens[0]) or to_bigrams + (
                        bigrams.get(tokens[0]) or to_unigrams + reading.unigram
                    )
                    before = tokens[-2] if len(tokens) > 1 else last
                    arrived[start + length].append((score + step + cost, before, tokens[-1], (*readings, reading)))
        paths = self._finish(arrived[-1])
        if not any(path.words == tuple(pieces) for path in paths) and SYMBOL_SET.isdisjoint(pieces):
            paths.append(self._left_alone(pieces))
        return paths

    def _finish(self, hypotheses: list[Hypothesis]) -> list[Path]:
        ending = self.lexicon.ngrams.log_probability
        ended = [(score + ending(a, b, END), a, b, readings) for score, a, b, readings in _best(hypotheses, 3 * PATHS)]
        paths: dict[tuple[str, ...], Path] = {}
        for score, _, _, readings in _best(ended, 2 * PATHS):
            path = Path(score, readings)
            paths.setdefault(path.words, path)
        return list(paths.values())[:PATHS]

    def _likely_fillers(self, second_last: str, last: str) -> list[tuple[Reading, float]]:
        """People leave out the words that go without saying, so a filler's probability counts twice."""
        ngrams = self.lexicon.ngrams
        seen = (filler for filler in self.lexicon.fillers if last != START and filler.tokens[0] in ngrams.row(last)[0])
        steps = ((filler, filler.cost + 2 * ngrams.log_probability(second_last, last, filler.tokens[0])) for filler in seen)
        return [(filler, step) for filler, step in steps if step > -10]

    def _split_words(self, pieces: Sequence[str]) -> Iterable[tuple[int, Edge]]:
        """Letter case and digits cut `kWh`, `CO2` and `TimeStamp` in two; join them again."""
        start = 0
        for first, second in pairwise(pieces):
            joined = first + second
            is_acronym = joined in acronyms() and acronyms()[joined].kept
            if is_acronym or (min(len(first), len(second)) > 1 and joined in self.lexicon.ngrams.unigrams):
                yield start, Edge(self.lexicon.reading(joined, (joined,), Kind.INTACT, 0.0), len(joined), JOIN, 0.0)
            start += len(first)

    def _left_alone(self, pieces: Sequence[str]) -> Path:
        score, second_last, last, readings = 0.0, START, START, []
        for piece in pieces:
            reading = next(r for r in self._readings(piece) if r.words == (piece,))
            score += reading.cost + self.lexicon.ngrams.log_probability(second_last, last, reading.tokens[0])
            second_last, last = last, reading.tokens[0]
            readings.append(reading)
        return Path(score + self.lexicon.ngrams.log_probability(second_last, last, END), tuple(readings))

    def _piece_edges(self, piece: str, hints: tuple[Reading, ...]) -> list[list[Edge]]:
        """For each letter of the piece, the edges that leave it, the most promising first."""
        lexicon, size = self.lexicon, len(piece)
        extra: dict[str, list[Reading]] = defaultdict(list)
        for reading in (*hints, *self._readings(piece)[len(lexicon.readings(piece)) :]):
            extra[reading.short].append(reading)
        divisible = piece.isascii() and piece.isalpha() and size <= 3 * LONGEST_WORD
        spans = [(i, j) for i in range(size) for j in range(i + 1, min(size, i + LONGEST_WORD) + 1)] if divisible else []
        promises = {}
        for start, end in spans if divisible and size <= LONGEST_WORD else [(0, size), *spans]:
            short = piece[start:end]
            promise = lexicon.promise(short)
            if short in extra:
                promise = max(promise, *map(attrgetter("promise"), extra[short]))
            if promise > -inf:
                promises[start, end] = promise + (JOIN if start else 0.0)

        up_to, from_on = [0.0] + [-inf] * size, [-inf] * size + [0.0]
        for (start, end), promise in promises.items():
            up_to[end] = max(up_to[end], up_to[start] + promise)
        for (start, end), promise in reversed(promises.items()):
            from_on[start] = max(from_on[start], promise + from_on[end])

        edges: list[list[Edge]] = [[] for _ in piece]
        for (start, end), promise in promises.items():
            behind, join = up_to[size] - up_to[start] - from_on[end], JOIN if start else 0.0
            if behind - promise <= EDGE_MARGIN or end - start == size:
                short = piece[start:end]
                for reading in (*lexicon.readings(short), *extra.get(short, ())):
                    slack = behind - join - reading.unigram - reading.cost
                    if reading.words[0] == piece:
                        slack = min(slack, EDGE_MARGIN / 2)
                    if slack <= EDGE_MARGIN:
                        edges[start].append(Edge(reading, end - start, reading.cost + join, slack))
        return [sorted(leaving, key=attrgetter("slack")) for leaving in edges]

    def _whole_piece_readings(self, piece: str) -> list[Reading]:
        """The stored ones first. All but a sign can be left alone, and what is no common word gets a second look."""
        lexicon, readings = self.lexicon, [*self.lexicon.readings(piece)]
        if not piece.isascii():
            return [lexicon.reading(piece, (piece,), Kind.FOREIGN, 0.0)]
        if not piece.isalpha():
            intact = lexicon.reading(piece, (piece,), Kind.INTACT, 0.0)
            return readings if readings and piece in SYMBOL_SET else [*readings, intact]
        known = {reading.words for reading in readings}
        if 3 <= len(piece) <= 14 and lexicon.promise(piece) < UNLIKELY:
            readings += [reading for reading in lexicon.unusual_readings(piece) if reading.words not in known]
        return readings if (piece,) in known else [*readings, lexicon.unexplained(piece)]


def _within(piece: str, hints: Sequence[Reading]) -> tuple[Reading, ...]:
    return tuple(hint for hint in hints if hint.short in piece)


def _best(hypotheses: list[Hypothesis], count: int) -> list[Hypothesis]:
    best = sorted(hypotheses, key=itemgetter(0), reverse=True)[:count]
    floor = best[0][0] - BEAM_MARGIN
    return [hypothesis for hypothesis in best if hypothesis[0] >= floor]
