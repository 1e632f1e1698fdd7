"""Propose: the likeliest Chinese names behind some PinYin, by P(words) × P(letters | words).

Two initials spell hundreds of words. So each step of the beam search is a matrix, of hypotheses by words, and only
the best few of its cells ever become objects.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from nameguess.lexicon.chinese.edges import Bundle, Edge, Edges
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.trigrams import Scores
from nameguess.lexicon.lattice import Path
from nameguess.lexicon.reading import Reading

MARGIN = 11.0

Hint = tuple[int, Reading]
"""The letter at which a reading starts that context vouches for. Its `cost` is its whole score, after any words."""


class _Hypothesis(NamedTuple):
    score: float
    second_last: int
    last: int
    text: str
    readings: tuple[Reading, ...]


class _Arrival(NamedTuple):
    scores: Scores
    """[hypothesis, word]"""
    beam: list[_Hypothesis]
    by: Bundle | Reading


class ChineseLattice:
    def __init__(self, lexicon: ChineseLexicon, boosts: Scores, width: int) -> None:
        self._words, self._edges, self._width = lexicon.words, Edges(lexicon, boosts), width

    def search(self, pieces: Sequence[str], hints: Sequence[Hint] = ()) -> list[Path]:
        """Up to twice the beam's width of paths through lower-case `pieces`. A hint without words skips its letters."""
        edges = self._edges.leaving(pieces)
        arrived: list[list[_Arrival]] = [[] for _ in range(len(edges) + 1)]
        for start, leaving in enumerate(edges):
            beam = self._best(arrived[start], self._width) if start else self._start()
            if not beam:
                continue
            so_far = np.array([hypothesis.score for hypothesis in beam], np.float32)[:, None]
            for bundle, steps in self._steps(beam, so_far, leaving):
                if (end := start + len(bundle.short)) == len(edges):
                    steps += self._words.endings[bundle.tokens]
                arrived[end].append(_Arrival(steps, beam, bundle))
            for hint in (hint for at, hint in hints if at == start):
                arrived[start + len(hint.short)].append(_Arrival(so_far + hint.cost, beam, hint))
        return [Path(best.score, best.readings) for best in self._best(arrived[-1], 2 * self._width)]

    def _start(self) -> list[_Hypothesis]:
        return [_Hypothesis(0.0, self._words.start, self._words.start, "", ())]

    def _steps(self, beam: list[_Hypothesis], so_far: Scores, leaving: list[Edge]) -> list[tuple[Bundle, Scores]]:
        if not leaving:
            return []
        second_last, last = np.array([hypothesis[1:3] for hypothesis in beam]).T
        steps = self._words.after(second_last, last, np.concatenate([bundle.tokens for bundle, _ in leaving]))
        steps += np.concatenate([bundle.costs + cost if cost else bundle.costs for bundle, cost in leaving])
        steps += so_far
        ends = accumulate(len(bundle.tokens) for bundle, _ in leaving)
        return [
            (bundle, steps[:, end - len(bundle.tokens) : end]) for (bundle, _), end in zip(leaving, ends, strict=True)
        ]

    def _best(self, arrivals: list[_Arrival], count: int) -> list[_Hypothesis]:
        """The best way to each of the best few texts."""
        if not arrivals:
            return []
        scores = np.concatenate([arrival.scores for arrival in arrivals], axis=None)
        cells = (scores > scores.max() - MARGIN).nonzero()[0]
        if len(cells) > 2 * count:
            cells = cells[scores[cells].argpartition(-2 * count)[-2 * count :]]
        cells = cells[(-scores[cells]).argsort(kind="stable")]
        starts = [0, *accumulate(arrival.scores.size for arrival in arrivals)]
        best: dict[str, _Hypothesis] = {}
        for cell, score in zip(cells.tolist(), scores[cells].tolist(), strict=True):
            number = bisect_right(starts, cell) - 1
            matrix, beam, by = arrivals[number]
            row, place = divmod(cell - starts[number], matrix.shape[1])
            _, second_last, last, text, readings = beam[row]
            reading = by[place] if isinstance(by, Bundle) else by
            if (text := text + "".join(reading.words)) not in best:
                for word in reading.words[-2:]:
                    second_last, last = last, self._words.id(word)
                best[text] = _Hypothesis(score, second_last, last, text, (*readings, reading))
                if len(best) == count:
                    break
        return list(best.values())
