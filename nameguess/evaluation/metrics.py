"""Exact match and F1 as the NameGuess benchmark defines them (Zhang et al., 2023)."""

import re
import string
from collections import Counter
from functools import lru_cache

import simplemma

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+")
_ARTICLES = {"a", "an", "the"}


def exact_match(guess: str, label: str) -> bool:
    return not _normal_forms(guess).isdisjoint(_normal_forms(label))


def f1(guess: str, label: str) -> float:
    return max(_overlap(ours, theirs) for ours in _normal_forms(guess) for theirs in _normal_forms(label))


def _overlap(ours: tuple[str, ...], theirs: tuple[str, ...]) -> float:
    shared = (Counter(ours) & Counter(theirs)).total()
    return 2 * shared / (len(ours) + len(theirs)) if shared else 0.0


@lru_cache(maxsize=2**17)
def _normal_forms(text: str) -> frozenset[tuple[str, ...]]:
    """The text's tokens as they stand, as dictionary forms, and with `_` and `-` read as spaces."""
    plain = _tokens(text)
    lemmas = tuple(simplemma.lemmatize(token, lang="en").lower() for token in plain)
    return frozenset({plain, lemmas, _tokens(text.replace("_", " ").replace("-", " "))})


def _tokens(text: str) -> tuple[str, ...]:
    """Words without case, punctuation or articles. Each Chinese character is a token."""
    return tuple(token for token in _TOKEN.findall(text.lower().translate(_PUNCTUATION)) if token not in _ARTICLES)
