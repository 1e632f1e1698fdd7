"""Given a name and its label, find which letters stand for which words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf

from nameguess.lexicon.shortening import Shortening
from nameguess.rules.lookups import non_subsequences

Link = tuple[str, str]
"""Letters and their word. Either is empty where the other has no counterpart."""

LONGEST = 16
"""Names and labels of more words than this are not aligned."""

_JOIN, _SPARE_WORD, _SPARE_SMALL_WORD, _SPARE_PIECE, _SPARE_LETTER = -1.5, -6.0, -1.5, -8.0, -2.5


class Aligner:
    def __init__(self, shortening: Shortening) -> None:
        self._shortening = shortening
        self._conventional = {(short, word) for short, word, _ in non_subsequences()}
        self._prefixes = lru_cache(maxsize=2**16)(self._scored_prefixes)

    def align(self, pieces: Sequence[str], words: Sequence[str]) -> list[Link]:
        """The likeliest links, in order. Both arguments are lower case."""
        return list(self._best(pieces, words)[1])

    def score(self, pieces: Sequence[str], words: Sequence[str]) -> float:
        """Roughly log P(pieces | words)."""
        return self._best(pieces, words)[0]

    def _best(self, pieces: Sequence[str], words: Sequence[str]) -> tuple[float, tuple[Link, ...]]:
        if max(len(pieces), len(words)) > LONGEST:
            return _SPARE_WORD * LONGEST, ()
        rests = [(piece[i:], i == 0) for piece in pieces for i in range(len(piece))] + [("", True)]
        best: list[dict[int, tuple[float, tuple[Link, ...]]]] = [{} for _ in rests]
        best[0][0] = 0.0, ()
        for at, (rest, whole) in enumerate(rests):
            for done in range(len(words) + 1) if best[at] else ():
                if done not in best[at]:
                    continue
                score, links = best[at][done]
                for short, word, cost in self._links(rest, whole, words[done] if done < len(words) else ""):
                    reached, count = best[at + len(short)], done + bool(word)
                    if score + cost > reached.get(count, (-inf,))[0]:
                        reached[count] = score + cost, (*links, (short, word))
        return best[-1][len(words)]

    def _links(self, rest: str, whole: bool, word: str) -> Iterator[tuple[str, str, float]]:
        if rest:
            yield rest, "", _SPARE_PIECE + _SPARE_LETTER * len(rest) + (0.0 if whole else _SPARE_PIECE)
        if word:
            yield "", word, _SPARE_SMALL_WORD if len(word) <= 3 else _SPARE_WORD
            for short, cost in self._prefixes(rest, word):
                yield short, word, cost + (0.0 if whole else _JOIN)

    def _scored_prefixes(self, rest: str, word: str) -> list[tuple[str, float]]:
        """The beginnings of `rest` that may stand for `word`."""
        scored = []
        for short in (rest[:size] for size in range(1, min(len(rest), len(word)) + 1)):
            if short == word or (short, word) in self._conventional:
                scored.append((short, 0.0))
            elif (
                word.isalpha()
                and short[0] in word[:2]
                and (cost := self._shortening.log_probability(short, word)) > -inf
            ):
                scored.append((short, cost))
        return scored
