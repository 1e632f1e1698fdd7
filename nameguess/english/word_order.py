"""Schemas that put the class word first, as in `DT_BIRTH` and `NM_CUST`. Such a name is read with that word last."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from nameguess.english.alignment import SMALL_WORDS
from nameguess.english.proposer import pieces_of
from nameguess.rules.splitting import pieces
from nameguess.schema.expansion import Part

CLASS_WORDS = frozenset(
    ["amt", "cd", "desc", "dsc", "dt", "dttm", "flg", "id", "ind", "nbr", "nm", "qty", "tm", "ts", "txt", "typ"]
)
"""Short forms only, since a readable name keeps its order. `num` and `pct` lead in English too: "Number of Beds"."""
LEAST_SHARE, LEAST_WORDS, LEAD = 0.4, 3, 4
"""So many of the names start with one; so many different ones occur; and they start so many times more than end."""


def head_first_names(names: Iterable[str]) -> set[str]:
    """The names that start with a class word, if that is the schema's convention."""
    long = {name: found for name in names if len(found := pieces_of(name)) > 1 and name.isascii()}
    led = {name for name, found in long.items() if found[0] in CLASS_WORDS and found[-1] not in CLASS_WORDS}
    ended = sum(found[-1] in CLASS_WORDS for found in long.values())
    if len(led) < max(LEAST_SHARE * len(long), LEAD * ended) or len({long[name][0] for name in led}) < LEAST_WORDS:
        return set()
    return {name for name in led if long[name][1] not in SMALL_WORDS and re.fullmatch(r"[A-Za-z][\w ]*", name)}


def head_last(name: str) -> str:
    """`dtBirth` gives `Birth_dt`."""
    head = pieces(name)[0]
    return f"{name.removeprefix(head).strip('_ ')}_{head}"


def in_name_order(name: str, parts: Sequence[Part]) -> tuple[Part, ...]:
    """The parts of `head_last(name)`, as those of `name`. None if one of them straddles the class word."""
    starts = [0, *accumulate(len(part.letters) for part in parts)]
    head = starts[-1] - len(pieces_of(name)[0])
    return (*parts[(cut := starts.index(head)) :], *parts[:cut]) if head in starts else ()
