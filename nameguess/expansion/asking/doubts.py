"""Which short forms and names to ask about, so that each question settles as many columns as it can."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from math import exp, log
from typing import NamedTuple

from nameguess.expansion.learning.lessons import PLAIN, TAUGHT, by_piece, is_usual
from nameguess.schema.expansion import SURE, Part

BEARABLE = -log(SURE)
"""Doubt is minus the log of a confidence, so that a name's doubt is the sum of its parts'."""


class Doubt(NamedTuple):
    """About all the doubtful columns of one name."""

    columns: int
    total: float
    pieces: dict[str, float]
    """How much of `total` an answer about each piece would take away."""

    @property
    def stake(self) -> float:
        """How many of the columns are expected to be wrong."""
        return self.columns * (1 - exp(-self.total))

    @classmethod
    def of(
        cls, key: str, columns: int, confidence: float, parts: Sequence[Part], is_open: Callable[[str], bool]
    ) -> "Doubt":
        pieces = key.split()
        own = [(part.letters, -log(max(part.confidence, 0.05))) for part in by_piece(pieces, parts)]
        total = -log(max(confidence, 0.05))
        scale = total / max(sum(doubt for _, doubt in own), total / 4)
        shares = {
            letters: doubt * scale
            for letters, doubt in own
            if doubt > 0.02 and len(letters) > 1 and letters.isalpha() and letters in pieces and is_open(letters)
        }
        return cls(columns, total, shares if len(pieces) > 1 else {})

    def with_usual(self, key: str, parts: Sequence[Part], is_open: Callable[[str], bool]) -> "Doubt":
        """A name of only words and usual short forms, as `brwr_sk` is, is sure once a person confirms one of those."""
        pieces = key.split()
        short = [part for part in by_piece(pieces, parts) if part.rule not in (PLAIN, TAUGHT)]
        if len(pieces) < 2 or not all(is_usual(part) or part.letters.isdigit() for part in short):
            return self
        usual = (part.letters for part in short if len(part.letters) > 1 and part.letters.isalpha())
        return self._replace(pieces=self.pieces | {p: self.total for p in usual if p in pieces and is_open(p)})


class Topic(NamedTuple):
    key: str
    """A name or a piece: its pieces in lower case, with spaces between."""
    names: list[str]
    """The keys of the doubtful names that the answer is about."""


class Doubts:
    def __init__(self) -> None:
        self.by_name: dict[str, Doubt] = {}
        self._worth: dict[str, float] = defaultdict(float)
        """For each piece, its share of the stake of each name that has it."""
        self._names: dict[str, dict[str, None]] = defaultdict(dict)

    def set(self, key: str, doubt: Doubt | None) -> None:
        if old := self.by_name.pop(key, None):
            for piece, share in old.pieces.items():
                self._worth[piece] -= old.stake * share / old.total
                del self._names[piece][key]
        if doubt:
            self.by_name[key] = doubt
            for piece, share in doubt.pieces.items():
                self._worth[piece] += doubt.stake * share / doubt.total
                self._names[piece][key] = None

    def topics(self, least_names: int, skip: Set[str] = frozenset()) -> Iterator[Topic]:
        """Greedily the best, given that those before it are answered.

        A piece is asked about if at least `least_names` doubtful names have it, and its names only if doubt remains.
        The names that have a piece in `skip` are asked about whole.
        """
        pieces = {piece for piece, names in self._names.items() if len(names) + (piece in self.by_name) >= least_names}
        pieces, asked, defined = pieces - skip, {*skip}, set[str]()

        def remaining(key: str) -> float:
            if key in asked or not (doubt := self.by_name.get(key)):
                return 0.0
            return doubt.total - sum(share for piece, share in doubt.pieces.items() if piece in defined)

        def gain(key: str, share: float) -> tuple[float, str]:
            own = self.by_name[key].stake * share if key in self.by_name else 0.0
            return -round(own + self._worth.get(key, 0.0), 6) if key in pieces else -own, key

        heap = [(-doubt.stake, key) for key, doubt in self.by_name.items() if key not in pieces]
        heap += [gain(piece, 1.0) for piece in pieces]
        heapq.heapify(heap)
        while heap:
            first = _, key = heapq.heappop(heap)
            if key in self.by_name and (now := gain(key, remaining(key) / self.by_name[key].total)) > first:
                heapq.heappush(heap, now)
                continue
            names = [name for name in (key, *self._names.get(key, ())) if remaining(name) > BEARABLE]
            if key in pieces and len(names) >= least_names:
                defined.add(key)
            elif key in names:
                names = [key]
            else:
                continue
            asked.add(key)
            yield Topic(key, names)
