"""P(letters | word): each character is written as its initial, as zh, ch or sh, or as its whole syllable."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.segmentation import LONGEST_WORD

LONGEST_SYLLABLE = 6
DIGRAPHS = ("zh", "ch", "sh")
TWO_LETTERS = -2.5
"""The log-probability that zh, ch or sh is written out as an initial."""
MIXED = -1.5
"""That of a word with both initials and whole syllables."""
USUAL = 0.7
"""How often a character is spelled as the dictionary reads it in that word, rather than as it is read anywhere."""

Units = tuple[str, ...]
"""The letters written for each character."""


def spellings(syllable: str) -> set[str]:
    return {syllable[0], syllable, syllable.replace("v", "u"), syllable[:2] if syllable[:2] in DIGRAPHS else syllable}


class Speller:
    """Finds the words behind some units, by narrowing all words down one character at a time."""

    def __init__(self, syllables: Sequence[str], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._characters, self._syllables = arrays["word_characters"], arrays["word_syllables"]
        """[place, token]: the character's token, and its usual syllable. Both are 0 beyond the word's end."""
        self._readers, self._read_as = arrays["reading_characters"], arrays["reading_syllables"]
        self._shares = arrays["reading_shares"].astype(np.float32)
        self._lengths = (self._syllables > 0).sum(0)
        self._names = syllables
        self.units: dict[str, list[int]] = {}
        """The syllables that each unit may stand for."""
        for number, syllable in enumerate(syllables[1:], 1):
            for unit in spellings(syllable):
                self.units.setdefault(unit, []).append(number)
        self._unit = lru_cache(maxsize=None)(self._unit_tables)
        self.beginning = lru_cache(maxsize=2**16)(self._beginning)

    def words(self, units: Units) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The tokens that may be spelled like this, the most common first, and the log-probability that they are."""
        tokens, chances = self.beginning(units)
        whole = self._lengths[tokens] == len(units)
        short = [len(unit) == 1 or unit in DIGRAPHS for unit in units if unit not in ("a", "e", "o")]
        style = TWO_LETTERS * any(unit in DIGRAPHS for unit in units) + MIXED * (len(set(short)) > 1)
        return tokens[whole], np.log(chances[whole]) + style

    def usual(self, token: int) -> list[str]:
        return [self._names[number] for number in self._syllables[:, token].tolist() if number]

    def spells(self, unit: str, character: int) -> bool:
        return unit in self.units and self._unit(unit)[1].item(character) > 0

    def _beginning(self, units: Units) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The tokens whose first characters may be spelled like this, and the probability that they are."""
        place = len(units) - 1
        if place == LONGEST_WORD:
            return np.zeros(0, np.intp), np.zeros(0, np.float32)
        fits, shares = self._unit(units[-1])
        if place:
            tokens, chances = self.beginning(units[:-1])
        else:
            tokens = np.flatnonzero(shares[self._characters[0]])
            chances = np.ones(len(tokens), np.float32)
        anywhere = shares[self._characters[place][tokens]]
        here = anywhere + (fits[self._syllables[place][tokens]] - anywhere) * USUAL * (self._lengths[tokens] > 1)
        possible = here > 0
        return tokens[possible], (chances * here)[possible]

    def _unit_tables(self, unit: str) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
        """Which syllables the unit may stand for, and how often each character is read as one of them."""
        fits = np.zeros(len(self._names), np.bool_)
        fits[self.units[unit]] = True
        chosen = fits[self._read_as]
        return fits, np.bincount(self._readers[chosen], self._shares[chosen], len(self._lengths)).astype(np.float32)
