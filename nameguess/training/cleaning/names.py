"""Which headers are logical names: ones that read as words, and so can serve as labels."""

import re
from functools import lru_cache

import simplemma

from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import words

MAX_WORDS = 12
MAX_CHINESE_LENGTH = 20

CHINESE = re.compile("[\u4e00-\u9fff]")
_PLACEHOLDER = re.compile(r"[\W\d_]*|(unnamed|column|col|field|[cfvx])[\W_]*\d+\S*", re.IGNORECASE)
_SHORT_WORDS = frozenset("a an as at be by do go if in is it my of on or to up we x y z".split())  # noqa: SIM905
"""Dictionaries list nearly every pair of letters, so these are named."""


@lru_cache(maxsize=2**14)
def is_placeholder(name: str) -> bool:
    """Whether it is blank, a number, or what a program makes up for a column without a name."""
    return _PLACEHOLDER.fullmatch(name) is not None


@lru_cache(maxsize=2**14)
def is_logical(name: str) -> bool:
    """Whether it is Chinese or English with no abbreviation but those that labels keep, such as ID."""
    if is_placeholder(name):
        return False
    rest, characters = CHINESE.subn(" ", name)
    parts = words(rest)
    long_enough = characters > 0 or any(len(part) > 1 and part.isalpha() for part in parts)
    return long_enough and characters <= MAX_CHINESE_LENGTH and len(parts) <= MAX_WORDS and all(map(_is_word, parts))


@lru_cache(maxsize=2**14)
def _is_word(word: str) -> bool:
    if not word.isascii():
        return False
    if word[0].isdigit() or word in _SHORT_WORDS:
        return True
    if word not in abbreviations().get(word, [word]):
        return False
    if acronym := acronyms().get(word):
        return acronym.kept or (word in abbreviations() and simplemma.is_known(word, "en"))
    return len(word) > 2 and simplemma.is_known(word, "en")
