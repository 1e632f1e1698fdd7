"""The rules as one automaton over the characters of a label.

State i means that the name's first i letters are accounted for. These states alone are the subsequence DFA. Each
lookup adds a chain of states that spells its word, and a Chinese character moves as far as its readings take it.
A set of states is an int with one bit each, so a step moves all of them at once; 0 is the dead set.
"""

import unicodedata
from collections import defaultdict

from nameguess.rules.lookup_table import LookupTable, shipped_table
from nameguess.rules.pinyin import readings
from nameguess.rules.splitting import words

GAP = " "
"""Stands between two numbers, for any character that keeps them apart."""


def letters_of(name: str) -> str:
    """What a label must account for: the name's letters, digits and signs, without case."""
    letters = ""
    for piece in words(name):
        letters += GAP + piece if letters[-1:].isdigit() and piece[0].isdigit() else piece
    return letters.casefold()


def stands_for(name: str, label: str) -> bool:
    return Automaton(name).accepts(label)


class Automaton:
    start = 1

    def __init__(self, name: str, lookups: LookupTable | None = None, pinyin: bool = True) -> None:
        """With an empty `LookupTable()` and no `pinyin`, it is the subsequence rule alone."""
        self.letters = letters = letters_of(name)
        self.final = 1 << len(letters)
        self._pinyin = pinyin
        self._advances: dict[str, int] = defaultdict(int)  # the states that a character moves on by one
        self._jumps: dict[str, list[tuple[int, int]]] = defaultdict(list)  # into and out of the lookups' chains
        self._waits = self.final  # the states that let other characters pass: all but those inside a number
        self._gaps = sum(1 << i for i, letter in enumerate(letters) if letter == GAP)
        unused = len(letters) + 1
        for i, letter in enumerate(letters):
            self._advances[letter] |= 1 << i
            if not (letter.isdigit() and letters[i - 1 : i].isdigit()):
                self._waits |= 1 << i
            for end, word in (lookups or shipped_table()).matches(letters, i):
                self._add_chain([i, *range(unused, unused + len(word) - 1), end], word)
                unused += len(word) - 1

    def _add_chain(self, states: list[int], word: str) -> None:
        for source, character, target in zip(states, word, states[1:], strict=False):
            if target == source + 1 and source != states[0]:
                self._advances[character] |= 1 << source
            else:
                self._jumps[character].append((1 << source, 1 << target))

    def accepts(self, label: str) -> bool:
        return any(self.read(self.start, form) == self.final for form in {label, unicodedata.normalize("NFC", label)})

    def remaining(self, states: int) -> int:
        """How many letters the furthest of `states` has yet to account for."""
        return len(self.letters) + 1 - (states & 2 * self.final - 1).bit_length()

    def read(self, states: int, text: str) -> int:
        """The states after `text`. Once the whole name is accounted for, that is `final` alone."""
        for character in text.casefold():
            reached = (states & self._advances.get(character, 0)) << 1
            if not character.isdigit():
                reached |= states & self._waits | (states & self._gaps) << 1
                for source, target in self._jumps.get(character, ()):
                    if states & source:
                        reached |= target
                if self._pinyin and not character.isascii():
                    reached |= self._pronounce(states & self._waits, character)
            states = self.final if reached & self.final else reached
        return states

    def _pronounce(self, states: int, character: str) -> int:
        """A shortened reading keeps its first letter and any of the others."""
        reached = 0
        for reading in readings(character):
            spelled = (states & self._advances.get(reading[0], 0)) << 1
            for letter in reading[1:] if spelled else "":
                spelled |= (spelled & self._advances.get(letter, 0)) << 1
            reached |= spelled
        return reached
