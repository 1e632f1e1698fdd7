"""The edges of a name's lattice: which words each run of its letters may spell."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.spelling import DIGRAPHS, LONGEST_SYLLABLE, Units
from nameguess.lexicon.chinese.trigrams import Ids, Scores
from nameguess.lexicon.ngrams import UNKNOWN
from nameguess.lexicon.reading import Kind, Reading

SPARE_CHARACTERS = 2
"""A word is tried if reading it takes at most this many characters more than the shortest way through the name."""
SPARE_COST, WORD_COST = -1.5, -1.0
MOST_WORDS = 200
LONGEST_LATIN = 12
STRAY_LETTER = -9.0


def reading(short: str, words: tuple[str, ...], kind: Kind, channel: float) -> Reading:
    """This lattice keeps its tokens in arrays, not in the readings."""
    return Reading(short, words, kind, channel, (), 0.0, channel)


class Bundle(dict[int, Reading]):
    """The words that the same letters may spell. Few are ever used, so a reading is made when it is looked up."""

    def __init__(
        self,
        short: str,
        words: Sequence[str] | Mapping[int, str],
        kind: Kind,
        tokens: Ids,
        channels: Scores,
        costs: Scores,
    ) -> None:
        """`words` is indexed by token."""
        self.short, self.tokens, self.costs = short, tokens, costs
        self._words, self._kind, self._channels = words, kind, channels

    def __missing__(self, place: int) -> Reading:
        word = self._words[self.tokens.item(place)]
        self[place] = reading(self.short, (word,), self._kind, self._channels.item(place))
        return self[place]


Edge = tuple[Bundle, float]
"""With a cost that steers the search away from reading whole syllables as initials."""


class Edges:
    def __init__(self, lexicon: ChineseLexicon, boosts: Scores) -> None:
        """`boosts` holds the log of how much likelier each token is in this schema than in any."""
        self._lexicon, self._boosts = lexicon, boosts
        self._chinese = lru_cache(maxsize=2**15)(self._spelled_as)
        self._latin = lru_cache(maxsize=2**14)(self._left_alone)

    def leaving(self, pieces: Sequence[str]) -> list[list[Edge]]:
        """For each letter. A word may run over several pieces (`yong_hu`), and a syllable may not."""
        letters, starts = "".join(pieces), [0, *accumulate(map(len, pieces))]
        known, tokens = self._lexicon.speller.units, self._lexicon.words.ids
        units = [
            [piece[i:j] for j in range(i + 1, min(len(piece), i + LONGEST_SYLLABLE) + 1) if piece[i:j] in known]
            for piece in pieces
            for i in range(len(piece))
        ]
        spare = _spare_characters(units)
        edges = [list(self._words(units, spare, start, (), 0)) for start in range(len(letters))]
        for piece, start in zip(pieces, starts, strict=False):
            edges[start].append((self._latin(piece, True), 0.0))
            for i in range(len(piece)) if piece.isalpha() else ():
                parts = (piece[i:j] for j in range(i + 1, min(len(piece), i + LONGEST_LATIN) + 1))
                kept = (part for part in parts if part != piece and (part in tokens or len(part) == 1))
                edges[start + i] += [(self._latin(part, False), 0.0) for part in kept]
        return edges

    def _words(
        self, units: list[list[str]], spare: list[list[float]], at: int, before: Units, spent: float
    ) -> Iterator[Edge]:
        for unit, cost in zip(units[at], spare[at], strict=True):
            if spent + cost <= SPARE_CHARACTERS and (bundle := self._chinese((*before, unit))) is not None:
                if len(bundle.tokens):
                    yield bundle, SPARE_COST * (spent + cost)
                if at + len(unit) < len(units):
                    yield from self._words(units, spare, at + len(unit), (*before, unit), spent + cost)

    def _spelled_as(self, units: Units) -> Bundle | None:
        """None if no word even begins like this."""
        speller, words = self._lexicon.speller, self._lexicon.words
        if not len(speller.beginning(units)[0]):
            return None
        tokens, channels = speller.words(units)
        if len(tokens) > MOST_WORDS:
            best = (words.unigrams[tokens] + channels + self._boosts[tokens]).argsort()[-MOST_WORDS:]
            tokens, channels = tokens[best], channels[best]
        return Bundle(
            "".join(units), words.tokens, Kind.SHORTENED, tokens, channels, channels + self._boosts[tokens] + WORD_COST
        )

    def _left_alone(self, letters: str, whole_piece: bool) -> Bundle:
        """Numbers and Latin words are kept. So are other letters, and the more readily the more English they look."""
        words = self._lexicon.words
        if (token := words.id(letters)) != words.ids[UNKNOWN]:
            kind, channel = Kind.INTACT, 0.0
        elif not whole_piece:
            kind, channel = Kind.UNKNOWN, STRAY_LETTER
        else:
            english = -self._lexicon.letters.among_pinyin([letters]).item()
            kind = Kind.RARE if english > 3 and len(letters) > 2 else Kind.UNKNOWN
            channel = min(2 * english - 3.0 * len(letters), -3.0)
        channels = np.array([channel], np.float32)
        return Bundle(letters, {token: letters}, kind, np.array([token]), channels, channels)


def _spare_characters(units: list[list[str]]) -> list[list[float]]:
    """For each unit, how much longer it makes the shortest reading of the rest. `zh` is no shorter than `z`, `h`."""
    rest = [0.0] * (len(units) + 1)
    spare: list[list[float]] = []
    for at in reversed(range(len(units))):
        through = [(2 if unit in DIGRAPHS else 1) + rest[at + len(unit)] for unit in units[at]]
        rest[at] = min([*through, rest[at + 1] + 1])  # any letter may be Latin
        spare.append([length - rest[at] for length in through])
    return spare[::-1]
