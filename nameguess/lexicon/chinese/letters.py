"""Whether letters look like PinYin or like English, from one small table: all that an English schema ever loads."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nameguess.errors import NameguessError, first_line

LETTERS = "letters.npy"
ORDER, SYMBOLS, STEPS_PER_NAT = 4, 27, 16

_BREAK = re.compile(r"[^A-Za-z\n]+|(?<=[a-z]{2})(?=[A-Z])")


def letter_grams(names: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The number of each letter, and of each piece's end, with the letters before it; and the name that it is in."""
    text = _BREAK.sub(" ", "".join(name.replace("\n", " ") + "\n" for name in names)).lower()
    codes = np.frombuffer(text.encode(), np.uint8).astype(np.intp)
    letters = (codes - ord("a") + 1).clip(min=0)
    grams, within = letters.copy(), np.ones(len(letters), np.bool_)
    for back in range(1, ORDER):
        before = np.roll(letters, back)
        within &= before > 0
        grams += before * within * SYMBOLS**back
    ends = codes == ord("\n")
    return grams[grams > 0], (np.cumsum(ends) - ends)[grams > 0]


class LetterOdds:
    def __init__(self, folder: Path) -> None:
        try:
            self._table = np.load(folder / LETTERS, allow_pickle=False).reshape(SYMBOLS**ORDER)
        except (OSError, ValueError, EOFError) as error:
            raise NameguessError(f"{folder}: cannot read the Chinese lexicon: {first_line(error)}") from error

    def of(self, names: Sequence[str]) -> NDArray[np.float64]:
        """log P(name | PinYin) - log P(name | English), for each name."""
        grams, owners = letter_grams(names)
        return np.asarray(np.bincount(owners, self._table[grams], len(names)) / STEPS_PER_NAT)
