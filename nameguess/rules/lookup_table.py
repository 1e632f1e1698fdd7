"""The lookup rule: short forms that stand for a word without being a subsequence of it."""

from collections.abc import Iterable, Iterator
from functools import cache

import marisa_trie

from nameguess.rules import lookups
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence


class LookupTable:
    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        """Of the (short form, word) pairs, those that would drop or invent a digit are left out."""
        self._words: dict[str, list[str]] = {}
        for short, word in dict.fromkeys(("".join(words(short)), word.casefold()) for short, word in pairs):
            if word and not is_subsequence(short, word) and not any(map(str.isdigit, short + word)):
                self._words.setdefault(short, []).append(word)
        self._trie = marisa_trie.Trie(self._words)

    def matches(self, letters: str, start: int = 0) -> Iterator[tuple[int, str]]:
        """(end, word) for each word that `letters[start:end]` is a short form of."""
        for short in self._trie.prefixes(letters[start:]):
            for word in self._words[short]:
                yield start + len(short), word


@cache
def shipped_table() -> LookupTable:
    return LookupTable(
        [
            *((short, word) for short, word, _ in lookups.non_subsequences()),
            *((short, word) for short, readings in lookups.abbreviations().items() for word in readings),
            *((short, acronym.expansion) for short, acronym in lookups.acronyms().items()),
        ]
    )
