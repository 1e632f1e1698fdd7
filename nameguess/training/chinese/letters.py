"""Estimate the table that tells PinYin from English: the ratio of two models of letters."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.letters import ORDER, STEPS_PER_NAT, SYMBOLS, letter_grams
from nameguess.rules.splitting import words

SMOOTHING = 8.0
LIMIT = 4.0
"""No single letter counts for more than this many nats."""


def letter_odds(pinyin: Mapping[str, float], english: Mapping[str, float]) -> NDArray[np.int8]:
    """Both arguments hold names, with weights."""
    odds = np.log(_conditional(pinyin) / _conditional(english)).clip(-LIMIT, LIMIT)
    return np.asarray((odds * 4).round() * (STEPS_PER_NAT // 4), np.int8).ravel()


def pinyin_styles(syllables: Sequence[str], latin: Sequence[bool], random: Random) -> dict[str, float]:
    """The ways to write a name, with how common each is. `latin` marks the parts that are not syllables."""
    initials = [s if kept else s[0] for s, kept in zip(syllables, latin, strict=True)]
    mixed = [random.choice(pair) for pair in zip(syllables, initials, strict=True)]
    return {"".join(mixed): 0.05, "_".join(syllables): 0.05, "".join(syllables): 0.25, "".join(initials): 0.65}


def english_styles(names: Iterable[str], random: Random) -> dict[str, float]:
    """Readable names as they are, run together, shortened and as acronyms, so that none of these passes for PinYin."""
    styles: dict[str, float] = {}
    for parts in map(words, names):
        short = [random.choice([w[:3], w[:4], (w[0] + w[1:].translate(_NO_VOWELS))[: random.randint(2, 5)]]) for w in parts]
        forms = [" ".join(parts), "".join(parts), " ".join(short), "".join(short), "".join(w[0] for w in parts)]
        for form, weight in zip(forms, (0.4, 0.1, 0.25, 0.1, 0.15), strict=True):
            styles[form] = styles.get(form, 0.0) + weight
    return styles


_NO_VOWELS = str.maketrans("", "", "aeiou")


def _conditional(names: Mapping[str, float]) -> NDArray[np.float64]:
    """P(letter | those before it), each order smoothed with the one below."""
    grams, owners = letter_grams(list(names))
    counts = np.bincount(grams, np.array(list(names.values()))[owners], SYMBOLS**ORDER).reshape((SYMBOLS,) * ORDER)
    model = np.full(SYMBOLS, 1 / SYMBOLS)
    for dropped in reversed(range(ORDER)):
        seen = counts.sum(tuple(range(dropped)))
        model = (seen + SMOOTHING * model) / (seen.sum(-1, keepdims=True) + SMOOTHING)
    return model
