"""The readings that are worth trying within one piece of a name."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from operator import itemgetter

from nameguess.lexicon.breadth import Breadth
from nameguess.lexicon.lexicon import LONGEST_WORD, Lexicon
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.splitting import SYMBOLS

JOIN = -2.0
"""The log-probability that nothing marks the start of a word."""
AS_WRITTEN = 4.5
"""A piece left alone counts as at most this far behind, so that the search tries it."""
UNLIKELY = -13.0
"""A piece whose best stored reading promises less than this gets a second look."""

Edge = tuple[Reading, int, float, float]
"""A reading, its letters' number, its cost, and its slack: how far the best way through it is behind the best way."""


class Edges:
    def __init__(self, lexicon: Lexicon, breadth: Breadth) -> None:
        self._lexicon, self._breadth = lexicon, breadth
        self._through = lru_cache(maxsize=2**13)(self._edges)
        self._unstored = lru_cache(maxsize=2**14)(self._unstored_readings)

    def through(self, piece: str, hints: Sequence[Reading]) -> list[list[Edge]]:
        """For each letter of the piece, the edges that leave it, the most promising first."""
        return self._through(piece, tuple(hint for hint in hints if hint.short in piece))

    def left_alone(self, piece: str) -> Reading:
        return next(r for r in (*self._lexicon.readings(piece), *self._unstored(piece)) if r.words == (piece,))

    def _edges(self, piece: str, hints: tuple[Reading, ...]) -> list[list[Edge]]:
        size = len(piece)
        extra: dict[str, list[Reading]] = defaultdict(list)
        for reading in (*hints, *self._unstored(piece)):
            extra[reading.short].append(reading)
        promises = self._promises(piece, {short: max(r.promise for r in rs) for short, rs in extra.items()})

        up_to, from_on = [0.0] + [-inf] * size, [-inf] * size + [0.0]
        for start, end, promise in promises:
            up_to[end] = max(up_to[end], up_to[start] + promise)
        for start, end, promise in reversed(promises):
            from_on[start] = max(from_on[start], promise + from_on[end])

        edges: list[list[Edge]] = [[] for _ in piece]
        for start, end, promise in promises:
            behind, join = up_to[size] - up_to[start] - from_on[end], JOIN if start else 0.0
            margin = self._breadth.margin if end - start == size else self._breadth.split_margin
            if behind - promise <= margin or end - start == size:
                short = piece[start:end]
                for reading in (*self._lexicon.readings(short), *extra.get(short, ())):
                    slack = behind - join - reading.unigram - reading.cost
                    if reading.words[0] == piece:
                        slack = min(slack, AS_WRITTEN)
                    if slack <= margin:
                        edges[start].append((reading, end - start, reading.cost + join, slack))
        return [sorted(leaving, key=itemgetter(3)) for leaving in edges]

    def _promises(self, piece: str, extra: dict[str, float]) -> list[tuple[int, int, float]]:
        """Each stretch of the piece that has a reading, by its start, with the promise of the best one."""
        size = len(piece)
        spans = [(0, size)]
        if piece.isascii() and piece.isalpha() and size <= 3 * LONGEST_WORD:
            parts = ((i, j) for i in range(size) for j in range(i + 1, min(size, i + LONGEST_WORD) + 1))
            spans += [span for span in parts if span != (0, size)]
        stored = self._lexicon.promise
        found = ((i, j, max(stored(piece[i:j]), extra.get(piece[i:j], -inf))) for i, j in spans)
        return [(i, j, promise + (JOIN if i else 0.0)) for i, j, promise in found if promise > -inf]

    def _unstored_readings(self, piece: str) -> list[Reading]:
        """All but a sign can be left alone, and what is no common word gets a second look."""
        lexicon, known = self._lexicon, {reading.words for reading in self._lexicon.readings(piece)}
        if not piece.isascii():
            return [lexicon.reading(piece, (piece,), Kind.FOREIGN, 0.0)]
        if not piece.isalpha():
            return [] if known and piece in SYMBOLS else [lexicon.reading(piece, (piece,), Kind.INTACT, 0.0)]
        unusual = lexicon.unusual_readings(piece) if 3 <= len(piece) <= 11 and lexicon.promise(piece) < UNLIKELY else []
        alone = [] if (piece,) in known else [lexicon.unexplained(piece)]
        return [*alone, *(reading for reading in unusual if reading.words not in known)]


def taught(piece: str, hints: Sequence[Reading]) -> list[list[Edge]]:
    """The edges of a piece whose meaning the team has stated."""
    whole = (hint for hint in hints if hint.short == piece and hint.kind == Kind.TAUGHT)
    return [[(reading, len(piece), reading.cost, 0.0) for reading in whole], *([] for _ in piece[1:])]
