"""Write Chinese headers in PinYin."""

import re
from random import Random

from nameguess.rules.splitting import words
from nameguess.training.cleaning.names import CHINESE

_RUNS = re.compile(f"({CHINESE.pattern}+)")


def to_pinyin(header: list[str], random: Random) -> list[list[str]]:
    """The pieces of each name. A table is in initials, in whole syllables, or in a mix like `FuGuanJZ`."""
    share_of_initials = random.choices([1, 0, 0.5], [0.5, 0.25, 0.25])[0]
    return [_pieces(name, share_of_initials, random) for name in header]


def chinese_label(name: str) -> str:
    """Without the punctuation, which no name spells."""
    return re.sub(r"[\W_]+", "", name)


def _pieces(name: str, share_of_initials: float, random: Random) -> list[str]:
    from pypinyin import lazy_pinyin

    pieces = []
    for run in _RUNS.split(name):
        if CHINESE.match(run):
            syllables = [each[0] if random.random() < share_of_initials else each for each in lazy_pinyin(run)]
            pieces += ["".join(syllables)] if share_of_initials == 1 else syllables
        else:
            pieces += words(run)
    return pieces
