"""Exact match and F1 as the NameGuess benchmark defines them (Zhang et al., 2023)."""

import re
import string
from collections import Counter
from functools import lru_cache

import simplemma

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+")
_IDENTIFIER = re.compile(r"\bidentifier\b", re.IGNORECASE)
_ARTICLES = {"a", "an", "the"}


def exact_match(guess: str, label: str, strict: bool = False) -> bool:
    """Unless `strict`, "identifier" and "ID" count as one word."""
    return not _normal_forms(guess, strict).isdisjoint(_normal_forms(label, strict))


def f1(guess: str, label: str, strict: bool = False) -> float:
    return max(
        _overlap(ours, theirs) for ours in _normal_forms(guess, strict) for theirs in _normal_forms(label, strict)
    )


def says_part_of(guess: str, label: str) -> bool:
    """Whether the label has all the words of the guess."""
    return any({*ours} <= {*theirs} for ours in _normal_forms(guess, False) for theirs in _normal_forms(label, False))


def _overlap(ours: tuple[str, ...], theirs: tuple[str, ...]) -> float:
    shared = (Counter(ours) & Counter(theirs)).total()
    return 2 * shared / (len(ours) + len(theirs)) if shared else 0.0


@lru_cache(maxsize=2**17)
def _normal_forms(text: str, strict: bool) -> frozenset[tuple[str, ...]]:
    """The text's tokens as they stand, as dictionary forms, and with `_` and `-` read as spaces."""
    text = text if strict else _IDENTIFIER.sub("id", text)
    plain = _tokens(text)
    lemmas = tuple(simplemma.lemmatize(token, lang="en").lower() for token in plain)
    return frozenset({plain, lemmas, _tokens(text.replace("_", " ").replace("-", " "))})


def _tokens(text: str) -> tuple[str, ...]:
    """Words without case, punctuation or articles. Each Chinese character is a token."""
    return tuple(token for token in _TOKEN.findall(text.lower().translate(_PUNCTUATION)) if token not in _ARTICLES)
