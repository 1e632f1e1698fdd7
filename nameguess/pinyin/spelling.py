"""P(letters | word): each character is written as its initial, as zh, ch or sh, or as its whole syllable."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.pinyin.segmentation import LONGEST_WORD

LONGEST_SYLLABLE = 6
DIGRAPHS = ("zh", "ch", "sh")
TWO_LETTERS = -2.5
"""The log-probability that zh, ch or sh is written out as an initial."""
MIXED = -1.5
"""That of a word with both initials and whole syllables."""
SLIP = 0.01
"""How often `zhong` is written `zong`, or `xing` is written `xin`, as they sound in much of the south."""
USUAL = 0.7
"""How often a character is spelled as the dictionary reads it in that word, rather than as it is read anywhere."""

Units = tuple[str, ...]
"""The letters written for each character."""


def spellings(syllable: str) -> dict[str, float]:
    """Those that people use, of the many shortenings that the PinYin rule allows, with how readily they use each."""
    slips = [re.sub("(?<=[zcs])h", "", syllable), re.sub("(?<=[ie]n)g", "", syllable)]
    digraph = syllable[:2] if syllable[:2] in DIGRAPHS else syllable
    return dict.fromkeys(slips, SLIP) | dict.fromkeys([syllable[0], digraph, syllable, syllable.replace("v", "u")], 1.0)


class Speller:
    """Finds the words behind some units, by narrowing all words down one character at a time."""

    def __init__(self, syllables: Sequence[str], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._characters, self._syllables = arrays["word_characters"], arrays["word_syllables"]
        """[place, token]: the character's token, and its usual syllable. Both are 0 beyond the word's end."""
        self._readers, self._read_as = arrays["reading_characters"], arrays["reading_syllables"]
        self._shares = arrays["reading_shares"].astype(np.float32)
        self._lengths = (self._syllables > 0).sum(0)
        self._names, self._highest = syllables, int(self._readers.max())
        self._by_initial = {
            initial: np.flatnonzero(self._may_start(initial)[self._characters[0]])
            for initial in {s[0] for s in syllables[1:]}
        }
        self.units: dict[str, dict[int, float]] = {}
        """The syllables that each unit may stand for."""
        for number, syllable in enumerate(syllables[1:], 1):
            for unit, chance in spellings(syllable).items():
                self.units.setdefault(unit, {})[number] = chance
        self._unit = lru_cache(maxsize=None)(self._unit_tables)
        self.words = lru_cache(maxsize=2**15)(self._words)
        self.beginning = lru_cache(maxsize=2**16)(self._beginning)

    def _words(self, units: Units) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The tokens that may be spelled like this, the most common first, and the log-probability that they are."""
        tokens, chances = self.beginning(units)
        whole = self._lengths[tokens] == len(units)
        short = [len(unit) == 1 or unit in DIGRAPHS for unit in units if unit not in ("a", "e", "o")]
        style = TWO_LETTERS * any(unit in DIGRAPHS for unit in units) + MIXED * (len(set(short)) > 1)
        return tokens[whole], np.log(chances[whole]) + np.float32(style)

    def usual(self, token: int) -> list[str]:
        return [self._names[number] for number in self._syllables[:, token].tolist() if number]

    def spells(self, unit: str, character: int) -> bool:
        return unit in self.units and character <= self._highest and self._unit(unit)[1].item(character) > 0

    def _may_start(self, initial: str) -> NDArray[np.bool_]:
        """Which characters have a reading that starts with this letter."""
        fits = np.array([name[:1] == initial for name in self._names])
        return np.bincount(self._readers, fits[self._read_as]) > 0

    def _beginning(self, units: Units) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The tokens whose first characters may be spelled like this, and the probability that they are."""
        place = len(units) - 1
        if place == LONGEST_WORD:
            return np.zeros(0, np.intp), np.zeros(0, np.float32)
        fits, shares = self._unit(units[-1])
        if place:
            tokens, chances = self.beginning(units[:-1])
        else:
            tokens = self._by_initial[units[0][0]]
            chances = np.ones(len(tokens), np.float32)
        anywhere = shares[self._characters[place][tokens]]
        here = anywhere + (fits[self._syllables[place][tokens]] - anywhere) * USUAL * (self._lengths[tokens] > 1)
        possible = here > 0
        return tokens[possible], (chances * here)[possible]

    def _unit_tables(self, unit: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Which syllables the unit may stand for, and how often each character is read as one of them."""
        fits, shares = np.zeros(len(self._names), np.float32), np.zeros(self._highest + 1, np.float32)
        fits[[*self.units[unit]]] = [*self.units[unit].values()]
        np.add.at(shares, self._readers, self._shares * fits[self._read_as])
        return fits, shares
