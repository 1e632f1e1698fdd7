"""The terms of a name, as hashes: its characters, its words, its pairs of words and the name itself."""

from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

CHARACTER, WORD, PAIR, NAME = range(4)
"""A term's kind, which is the last two bits of its hash."""

Terms = NDArray[np.uint32]
Words = tuple[str, ...]


def terms(names: Sequence[Words]) -> tuple[NDArray[np.intp], Terms]:
    """The name that each term is in, and the term. The first and the last word also pair with the name's edges."""
    numbers, texts = np.arange(len(names)), ["".join(name) for name in names]
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    in_text, chinese = numbers.repeat([*map(len, texts)]), codes > 127

    distinct = [*set().union(*names)]
    known = {"": 0, **dict(zip(distinct, hashes(distinct, WORD).tolist(), strict=True))}
    words = np.array([known[word] for name in names for word in (*name, "")], np.uint32)
    in_name = numbers.repeat([len(name) + 1 for name in names])
    pairs = (np.roll(words, 1) * np.uint32(0x9E3779B1) + words) & ~np.uint32(3) | PAIR
    return (
        np.concatenate([in_text[chinese], in_name[words > 0], in_name, numbers]),
        np.concatenate([codes[chinese] << 2, words[words > 0], pairs, hashes(texts, NAME)]),
    )


def token_terms(tokens: Sequence[str]) -> Terms:
    """A word of one character counts as that character, in whatever word it was seen."""
    characters = np.array([ord(token) << 2 if len(token) == 1 else 0 for token in tokens], np.uint32)
    return np.where(characters > 0, characters, hashes(tokens, WORD))


def hashes(texts: Iterable[str], kind: int) -> Terms:
    return np.fromiter(map(crc32, map(str.encode, texts)), np.uint32) & ~np.uint32(3) | np.uint32(kind)


class Tally:
    """An amount for each of some terms, and 0 for all others."""

    def __init__(self, some: Terms, amounts: NDArray[np.float64] | None = None) -> None:
        self.terms, places = np.unique(np.append(np.uint32(0), some), return_inverse=True)
        self.amounts = np.bincount(places[1:], amounts, len(self.terms)).astype(np.float64)

    def __getitem__(self, some: Terms) -> NDArray[np.float64]:
        return self.amounts[places_in(self.terms, some)]


def places_in(ordered: NDArray[Any], some: NDArray[Any]) -> NDArray[np.intp]:
    """Place 0 stands for all the terms that `ordered` lacks."""
    places = ordered.searchsorted(some).clip(max=len(ordered) - 1)
    return np.asarray(places * (ordered[places] == some))
