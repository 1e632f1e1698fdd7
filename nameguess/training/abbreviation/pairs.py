"""Known pairs of a full form and its abbreviation."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nameguess.abbreviation.model.phrases import units
from nameguess.abbreviation.phrase import problem_with
from nameguess.errors import NameguessError
from nameguess.formats.readers.text import read_text

WRITTEN = Path(__file__).parents[1] / "text" / "abbreviations"
"""Model-written pairs, in one file for each field."""
FEWEST_PAIRS = 20

_LINE = re.compile(r"\s*([^\s:：]+)\s*[:：](.*\S)\s*")
_TAGS_AND_SPACES = re.compile(r"/[A-Za-z]+(?!\S)|\s")


class Pair(NamedTuple):
    full: str
    short: str
    """Empty if people do not shorten the phrase."""

    @property
    def kept(self) -> list[bool]:
        """Which units the abbreviation keeps, taking each as early as it can. Empty if it is not made of them."""
        kept, rest = [], self.short
        for unit in units(self.full):
            kept.append(rest.startswith(unit))
            rest = rest.removeprefix(unit)
        return kept if self.short and not rest else []

    def rank_in(self, shorts: list[str]) -> int:
        """-1 if the abbreviation is not there."""
        return shorts.index(self.short) if self.short in shorts else -1


def read_pairs(path: Path) -> list[Pair]:
    """Lines of `北大: 北京大学`, or `n: 一帆风顺` for a phrase with none. Spaces and `/tags` are ignored."""
    pairs = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if found := _LINE.fullmatch(line):
            pairs.append(Pair(_TAGS_AND_SPACES.sub("", found[2]), "" if found[1] == "n" else found[1]))
        elif line.strip() and not line.startswith("#"):
            raise NameguessError(f"{path}, line {number}: write the abbreviation, a colon and the full form")
    pairs = [pair for pair in pairs if not problem_with(pair.full)]
    if not usable(pairs):
        raise NameguessError(f"{path}: it has no Chinese full form with an abbreviation")
    return pairs


def written_pairs(without: Iterable[Pair] = ()) -> list[Pair]:
    """Those whose full form is not among `without`."""
    taken = {pair.full for pair in without}
    return [pair for path in sorted(WRITTEN.glob("*.txt")) for pair in read_pairs(path) if pair.full not in taken]


def usable(pairs: list[Pair]) -> int:
    """How many the model can learn to write."""
    return sum(bool(pair.kept) for pair in pairs)


def split(pairs: list[Pair], folds: int, fold: int) -> tuple[list[Pair], list[Pair]]:
    """The pairs outside a fold, and those in it. All lines of one full form are in the same fold."""
    fulls = sorted({pair.full for pair in pairs}, key=lambda full: (zlib.crc32(full.encode()), full))
    held = set(fulls[fold::folds])
    return [pair for pair in pairs if pair.full not in held], [pair for pair in pairs if pair.full in held]
