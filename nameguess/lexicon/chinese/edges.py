"""The edges of a name's lattice: which words each run of its letters may spell."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from math import inf
from operator import attrgetter

from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.spelling import DIGRAPHS, LONGEST_SYLLABLE, Units
from nameguess.lexicon.ngrams import UNKNOWN
from nameguess.lexicon.reading import Kind, Reading

SPARE_CHARACTERS = 2
"""A word is tried if reading it takes at most this many characters more than the shortest way through the name."""
LONGEST_LATIN = 12
STRAY_LETTER = -9.0


class Bundle:
    """Readings of the same letters."""

    __slots__ = ("by_token", "length", "ranked")

    def __init__(self, length: int, readings: Iterable[Reading]) -> None:
        self.length = length
        self.ranked = sorted(readings, key=attrgetter("promise"), reverse=True)
        self.by_token = {reading.tokens[0]: reading for reading in self.ranked}


class Edges:
    def __init__(self, lexicon: ChineseLexicon) -> None:
        self._lexicon = lexicon
        self._chinese = lru_cache(maxsize=2**15)(self._spelled_as)
        self._latin = lru_cache(maxsize=2**14)(self._left_alone)

    def leaving(self, pieces: Sequence[str]) -> list[list[Bundle]]:
        """For each letter. A word may run over several pieces (`yong_hu`), and a syllable may not."""
        letters, starts = "".join(pieces), [0, *accumulate(map(len, pieces))]
        known, tokens = self._lexicon.speller.units, self._lexicon.ngrams.unigrams
        units = [
            [piece[i:j] for j in range(i + 1, min(len(piece), i + LONGEST_SYLLABLE) + 1) if piece[i:j] in known]
            for piece in pieces
            for i in range(len(piece))
        ]
        spare = _spare_characters(units)
        edges = [list(self._words(units, spare, start, (), 0)) for start in range(len(letters))]
        for piece, start in zip(pieces, starts, strict=False):
            edges[start].append(self._latin(piece, True))
            for i in range(len(piece)) if piece.isalpha() else ():
                parts = (piece[i:j] for j in range(i + 1, min(len(piece), i + LONGEST_LATIN) + 1))
                edges[start + i] += [self._latin(p, False) for p in parts if p != piece and (p in tokens or len(p) == 1)]
        return edges

    def _words(
        self, units: list[list[str]], spare: list[list[float]], at: int, before: Units, spent: float
    ) -> Iterator[Bundle]:
        for unit, cost in zip(units[at], spare[at], strict=True):
            if spent + cost <= SPARE_CHARACTERS and (bundle := self._chinese((*before, unit))):
                if bundle.ranked:
                    yield bundle
                if at + len(unit) < len(units):
                    yield from self._words(units, spare, at + len(unit), (*before, unit), spent + cost)

    def _spelled_as(self, units: Units) -> Bundle | None:
        """None if no word even begins like this."""
        speller, tokens, unigrams = self._lexicon.speller, self._lexicon.tokens, self._lexicon.ngrams.unigrams
        if not len(speller.beginning(units)[0]):
            return None
        short, (numbers, channels) = "".join(units), speller.words(units)
        words = zip(((tokens[number],) for number in numbers.tolist()), channels.tolist(), strict=True)
        return Bundle(len(short), (Reading(short, w, Kind.SHORTENED, c, w, unigrams[w[0]], c) for w, c in words))

    def _left_alone(self, letters: str, whole_piece: bool) -> Bundle:
        """Numbers and Latin words are kept. So are other letters, and the more readily the more English they look."""
        lexicon = self._lexicon
        if lexicon.ngrams.token(letters) != UNKNOWN:
            kind, channel = Kind.INTACT, 0.0
        elif not whole_piece:
            kind, channel = Kind.UNKNOWN, STRAY_LETTER
        else:
            english = -lexicon.letters.of([letters]).item()
            kind = Kind.RARE if english > 3 and len(letters) > 2 else Kind.UNKNOWN
            channel = min(2 * english - 3.0 * len(letters), -3.0)
        return Bundle(len(letters), [lexicon.reading(letters, (letters,), kind, channel)])


def _spare_characters(units: list[list[str]]) -> list[list[float]]:
    """For each unit, how much longer it makes the shortest reading of the rest. `zh` is no shorter than `z`, `h`."""
    rest = [inf] * len(units) + [0.0]
    spare: list[list[float]] = []
    for at in reversed(range(len(units))):
        through = [(2 if unit in DIGRAPHS else 1) + rest[at + len(unit)] for unit in units[at]]
        rest[at] = min([*through, rest[at + 1] + 3])
        spare.append([length - rest[at] for length in through])
    return spare[::-1]
