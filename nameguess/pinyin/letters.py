"""Whether letters look like PinYin or like English, from one small table: all that an English schema ever loads."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nameguess.ranking.loading import part_loader

LETTERS = "letters.npz"
ORDER, SYMBOLS, STEPS_PER_NAT = 4, 27, 4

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
    """log P(name | PinYin) - log P(name | English), for two kinds of English."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def anywhere(self, names: Sequence[str]) -> NDArray[np.float64]:
        """Against all that English schemas hold, acronyms and codes too."""
        return self._odds("anywhere", names)

    def among_pinyin(self, names: Sequence[str]) -> NDArray[np.float64]:
        """Against the English that is found beside PinYin: words, whole or shortened."""
        return self._odds("among_pinyin", names)

    def _odds(self, kind: str, names: Sequence[str]) -> NDArray[np.float64]:
        grams, owners = letter_grams(names)
        table = _TABLES[kind](self._folder)
        return np.asarray(np.bincount(owners, table[grams], len(names)) / STEPS_PER_NAT)


def _table(kind: str, folder: Path) -> NDArray[np.int8]:
    with np.load(folder / LETTERS, allow_pickle=False) as file:
        return np.asarray(file[kind].reshape(SYMBOLS**ORDER))


_TABLES = {
    kind: part_loader(partial(_table, kind), LETTERS, "the Chinese lexicon") for kind in ("anywhere", "among_pinyin")
}
