"""Propose: the likeliest sequences of words behind a name, by P(words) × P(name | words)."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf
from operator import itemgetter
from typing import NamedTuple

from nameguess.lexicon.breadth import Breadth
from nameguess.lexicon.edges import JOIN, Edge, Edges, taught
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.ngrams import END, START
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.lookups import acronyms
from nameguess.rules.splitting import SYMBOLS

FORMULA = -5.0
"""The log-probability of the likes of `CO2`: the n-grams have only ever seen them in pieces."""


class Path(NamedTuple):
    score: float
    readings: tuple[Reading, ...]

    @property
    def words(self) -> tuple[str, ...]:
        words: tuple[str, ...] = ()
        for reading in self.readings:
            words += reading.words
        return words


Hypothesis = tuple[float, str, tuple[Reading, ...], Reading]
"""Score, the token before the last, the readings before the last, and the last reading."""

_START = Reading("", (), Kind.OMITTED, 0.0, (START,), 0.0, 0.0)
_score = itemgetter(0)


class Lattice:
    def __init__(self, lexicon: Lexicon, breadth: Breadth) -> None:
        self.lexicon, self._breadth = lexicon, breadth
        self._edges = Edges(lexicon, breadth)
        self._fillers = lru_cache(maxsize=2**16)(self._likely_fillers)

    def search(self, pieces: Sequence[str], hints: Sequence[Reading] = (), settled: Sequence[str] = ()) -> list[Path]:
        """The best paths through lower-case `pieces`.

        `hints` are readings that the lexicon does not have. A piece in `settled` has only its taught ones.
        """
        through = self._edges.through
        edges = [leaving for p in pieces for leaving in (taught(p, hints) if p in settled else through(p, hints))]
        for start, edge in self._split_words(pieces):
            edges[start] = [edge, *edges[start]]
        row, width, margin = self.lexicon.ngrams.row, self._breadth.width, self._breadth.margin
        arrived: list[list[Hypothesis]] = [[(0.0, START, (), _START)], *([] for _ in edges)]
        floors = [-inf] * len(arrived)
        for start, leaving in enumerate(edges):
            if not leaving or not arrived[start]:
                continue
            best = self._best(arrived[start], self._breadth.tail)
            beam = best[:width] + self._with_fillers(best[:3])
            for rank, (score, second_last, readings, latest) in enumerate(beam + best[width:]):
                last, in_tail = latest.tokens[-1], rank >= len(beam)
                bigrams, to_unigrams = row(last)
                if in_tail and leaving[0][0].tokens[0] not in bigrams:
                    continue
                trigrams, to_bigrams = row(second_last, last)
                readings, room = (*readings, latest), score - floors[start] + 2
                for reading, length, cost, slack in leaving[:1] if in_tail else leaving:
                    if slack > room and start:
                        break
                    tokens, end = reading.tokens, start + length
                    step = trigrams.get(tokens[0]) or to_bigrams + (
                        bigrams.get(tokens[0]) or to_unigrams + reading.unigram
                    )
                    if (total := score + step + cost) > floors[end]:
                        arrived[end].append((total, tokens[-2] if len(tokens) > 1 else last, readings, reading))
                        if total - margin > floors[end]:
                            floors[end] = total - margin
        paths = self._finish(arrived[-1])
        if tuple(pieces) not in paths and not settled and not any(piece in SYMBOLS for piece in pieces):
            return [*paths.values(), self._left_alone(pieces)]
        return [*paths.values()]

    def _finish(self, hypotheses: list[Hypothesis]) -> dict[tuple[str, ...], Path]:
        ending, most = self.lexicon.ngrams.log_probability, self._breadth.paths
        best = self._best(hypotheses, 2 * most)
        ended = [(score + ending(a, last.tokens[-1], END), a, before, last) for score, a, before, last in best]
        paths: dict[tuple[str, ...], Path] = {}
        for score, _, readings, latest in self._best(ended, 2 * most):
            path = Path(score, (*readings, latest)[1:])
            paths.setdefault(path.words, path)
            if len(paths) == most:
                break
        return paths

    def _left_alone(self, pieces: Sequence[str]) -> Path:
        readings = tuple(map(self._edges.left_alone, pieces))
        tokens = [START, START, *(reading.tokens[0] for reading in readings), END]
        steps = map(self.lexicon.ngrams.log_probability, tokens, tokens[1:], tokens[2:])
        return Path(sum(steps) + sum(reading.cost for reading in readings), readings)

    def _with_fillers(self, hypotheses: list[Hypothesis]) -> list[Hypothesis]:
        return [
            (score + step, latest.tokens[-1], (*readings, latest), filler)
            for score, second_last, readings, latest in hypotheses
            for filler, step in self._fillers(second_last, latest.tokens[-1])
        ]

    def _likely_fillers(self, second_last: str, last: str) -> list[tuple[Reading, float]]:
        """People leave out the words that go without saying, so a filler's probability counts more than once."""
        ngrams = self.lexicon.ngrams
        followers = ngrams.row(last)[0] if last != START else {}
        seen = (filler for filler in self.lexicon.fillers if filler.tokens[0] in followers)
        steps = ((f, f.cost + 1.3 * ngrams.log_probability(second_last, last, f.tokens[0])) for f in seen)
        return [(filler, step) for filler, step in steps if step > -8]

    def _split_words(self, pieces: Sequence[str]) -> Iterable[tuple[int, Edge]]:
        """Letter case and digits cut `kWh`, `B2B` and `PickUp` into pieces; join them again."""
        start = 0
        for i, first in enumerate(pieces[:-1]):
            pair = first + pieces[i + 1]
            for joined in dict.fromkeys([pair, "".join(pieces[i : i + 3])]):
                is_acronym = joined in acronyms() and acronyms()[joined].kept
                is_word = joined == pair and 1 < min(len(first), len(pieces[i + 1])) < 4
                if is_acronym or (is_word and joined in self.lexicon.ngrams.unigrams):
                    reading = self.lexicon.reading(joined, (joined,), Kind.INTACT, 0.0)
                    cost = 2 * JOIN if not is_acronym else 0.0 if joined.isalpha() else FORMULA - reading.unigram
                    yield start, (reading, len(joined), cost, 0.0)
            start += len(first)

    def _best(self, hypotheses: list[Hypothesis], count: int) -> list[Hypothesis]:
        best = sorted(hypotheses, key=_score, reverse=True)[:count]
        floor = best[0][0] - self._breadth.margin
        return [hypothesis for hypothesis in best if hypothesis[0] >= floor]
