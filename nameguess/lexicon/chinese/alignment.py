"""Given a PinYin name and its label, find which letters stand for which words."""

from collections.abc import Sequence
from functools import lru_cache

from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.spelling import LONGEST_SYLLABLE

Link = tuple[str, tuple[str, ...]]
"""Letters and their words. Between the words that the letters spell, either may be empty, or be a synonym."""


class ChineseAligner:
    def __init__(self, lexicon: ChineseLexicon) -> None:
        self._lexicon = lexicon
        self._lengths = lru_cache(maxsize=2**16)(self._spelled_lengths)

    def align(self, letters: str, words: Sequence[str]) -> list[Link]:
        """The links in order, with as many letters spelled as can be."""
        best: dict[int, tuple[int, tuple[tuple[int, int, int], ...]]] = {0: (0, ())}
        for number, word in enumerate(words):
            for at, (score, matches) in list(best.items()):
                for start in range(at, len(letters)):
                    for length in self._lengths(letters[start:], word):
                        gain = 2 * length + len(word) - (start > at)
                        if score + gain > best.get(start + length, (0,))[0]:
                            best[start + length] = score + gain, (*matches, (number, start, start + length))
        links: list[Link] = []
        at = done = 0
        for number, start, end in max(best.values())[1]:
            links += [(letters[at:start], tuple(words[done:number])), (letters[start:end], (words[number],))]
            at, done = end, number + 1
        return [link for link in [*links, (letters[at:], tuple(words[done:]))] if any(link)]

    def spells(self, letters: str, words: Sequence[str]) -> bool:
        ends = {0}
        for word in words:
            ends = {start + length for start in ends for length in self._lengths(letters[start:], word)}
        return len(letters) in ends

    def _spelled_lengths(self, letters: str, word: str) -> list[int]:
        """The lengths of those beginnings of `letters` that spell the word."""
        if word.isascii():
            return [len(word)] if letters.startswith(word) else []
        spells, ids, ends = self._lexicon.speller.spells, self._lexicon.words.ids, [0]
        for character in word:
            spans = ((i, j) for i in ends for j in range(i + 1, min(i + LONGEST_SYLLABLE, len(letters)) + 1))
            ends = sorted({j for i, j in spans if character in ids and spells(letters[i:j], ids[character])})
        return ends
