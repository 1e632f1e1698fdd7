"""Estimate the tables that tell PinYin from English: each is the ratio of two models of letters."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from pypinyin import lazy_pinyin

from nameguess.pinyin.letters import ORDER, STEPS_PER_NAT, SYMBOLS, letter_grams
from nameguess.pinyin.segmentation import Words
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.written import written_pairs, written_tables

SMOOTHING = 8.0
LIMIT = 4.0
"""No single letter counts for more than this many nats."""

_NO_VOWELS = str.maketrans("", "", "aeiou")

Forms = Iterator[tuple[str, float]]
"""Ways to write names, with how common each is."""


def letter_odds(
    chinese: Mapping[Words, float], readable: Sequence[Table], abbreviated: Sequence[Table]
) -> dict[str, NDArray[np.int8]]:
    """From Chinese names with their weights, and two kinds of English tables."""
    random, names = Random(0), [*map(words, _names([*readable, *written_tables()]))]
    pinyin, plain = _counts(_pinyin_forms(chinese, random)), _counts(_english_forms(names, random))
    codes = _counts(
        (name, 2.0)
        for name in [
            *_names([*abbreviated, *(pairs.table for pairs in written_pairs("train"))]),
            *acronyms(),
            *abbreviations(),
        ]
    )
    initials = _counts(("".join(word[0] for word in name), 0.15) for name in names)
    return {"anywhere": _odds(pinyin, plain + codes + initials), "among_pinyin": _odds(pinyin, plain)}


def _names(tables: Iterable[Table]) -> Iterable[str]:
    return dict.fromkeys(name for table in tables for name in table.names if name.isascii())


def _pinyin_forms(names: Mapping[Words, float], random: Random) -> Forms:
    syllables = cache(lazy_pinyin)
    for name, weight in names.items():
        spaced = (random.choice([word, f" {word} "]) if word.isascii() else word for word in name if word.isalpha())
        parts = [(s, s if word.isascii() else s[0]) for word in spaced for s in syllables(word)]
        whole, mixed = [syllable for syllable, _ in parts], [*map(random.choice, parts)]
        yield "".join(initial for _, initial in parts), 0.6 * weight
        yield "".join(whole), 0.2 * weight
        yield from ((form, 0.05 * weight) for form in (" ".join(whole), "".join(mixed), " ".join(mixed)))


def _english_forms(names: Iterable[list[str]], random: Random) -> Forms:
    """Readable names as they are, run together and shortened, so that none of these passes for PinYin."""
    for name in names:
        short = [
            random.choice([w[:3], w[:4], (w[0] + w[1:].translate(_NO_VOWELS))[: random.randint(2, 5)]]) for w in name
        ]
        yield from zip(
            [" ".join(name), "".join(name), " ".join(short), "".join(short)], (0.4, 0.1, 0.25, 0.1), strict=True
        )


def _counts(forms: Forms) -> NDArray[np.float64]:
    weights: dict[str, float] = defaultdict(float)
    for form, weight in forms:
        weights[form] += weight
    grams, owners = letter_grams(list(weights))
    counts = np.bincount(grams, np.array([*weights.values()])[owners], SYMBOLS**ORDER)
    return counts.astype(np.float64).reshape((SYMBOLS,) * ORDER)


def _odds(pinyin: NDArray[np.float64], english: NDArray[np.float64]) -> NDArray[np.int8]:
    odds = np.log(_conditional(pinyin) / _conditional(english)).clip(-LIMIT, LIMIT)
    return np.asarray((odds * STEPS_PER_NAT).round(), np.int8).ravel()


def _conditional(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """P(letter | those before it), each order smoothed with the one below."""
    model = np.full(SYMBOLS, 1 / SYMBOLS)
    for dropped in reversed(range(ORDER)):
        seen = counts.sum(tuple(range(dropped)))
        model = (seen + SMOOTHING * model) / (seen.sum(-1, keepdims=True) + SMOOTHING)
    return model
