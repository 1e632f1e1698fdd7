"""Given a PinYin name and its label, find which letters stand for which words."""

from collections.abc import Sequence
from functools import lru_cache

from nameguess.pinyin.lexicon import ChineseLexicon
from nameguess.pinyin.spelling import LONGEST_SYLLABLE
from nameguess.ranking.readings import Link


def align(lexicon: ChineseLexicon, letters: str, words: Sequence[str]) -> list[Link]:
    """The links in order, with as many letters spelled as can be.

    What lies between the spelled words is one link: letters without words, words without letters, or a synonym.
    """
    best: dict[int, tuple[int, tuple[tuple[int, int, int], ...]]] = {0: (0, ())}
    for number, word in enumerate(words):
        for at, (score, matches) in list(best.items()):
            for start in range(at, len(letters)):
                for length in _spelled_lengths(lexicon, letters[start : start + LONGEST_SYLLABLE * len(word)], word):
                    gain = 2 * length + len(word) - (start > at)
                    if score + gain > best.get(start + length, (0,))[0]:
                        best[start + length] = score + gain, (*matches, (number, start, start + length))
    links: list[Link] = []
    at = done = 0
    for number, start, end in max(best.values())[1]:
        links += [Link(letters[at:start], " ".join(words[done:number])), Link(letters[start:end], words[number])]
        at, done = end, number + 1
    return [link for link in [*links, Link(letters[at:], " ".join(words[done:]))] if any(link)]


@lru_cache(maxsize=2**16)
def _spelled_lengths(lexicon: ChineseLexicon, letters: str, word: str) -> list[int]:
    """The lengths of those beginnings of `letters` that spell the word."""
    if word.isascii():
        return [len(word)] if letters.startswith(word) else []
    spells, ids, ends = lexicon.speller.spells, lexicon.words.ids, [0]
    for character in word:
        spans = ((i, j) for i in ends for j in range(i + 1, min(i + LONGEST_SYLLABLE, len(letters)) + 1))
        ends = sorted({j for i, j in spans if character in ids and spells(letters[i:j], ids[character])})
    return ends
