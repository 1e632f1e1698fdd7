"""Estimate the trigram model of readable names, with interpolated Kneser-Ney smoothing."""

from collections import defaultdict
from collections.abc import Mapping
from math import log

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nameguess.lexicon.ngrams import END, NUMBER, START, UNKNOWN, context_key

DISCOUNT = 0.85
ENGLISH_SHARE = 0.25
"""How much of a word's probability comes from general English rather than from headers."""

Name = tuple[str, ...]


def estimate_ngrams(
    names: Mapping[Name, float], english: Mapping[str, float]
) -> tuple[list[str], dict[str, NDArray[np.generic]]]:
    """The tokens, most common first, and the arrays that `NGrams` reads. `names` holds tokens, with weights."""
    trigrams: dict[Name, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, weight in names.items():
        padded = (START, START, *name, END)
        for i in range(2, len(padded)):
            trigrams[padded[i - 2 : i]][padded[i]] += weight
    bigrams: dict[Name, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for context, followers in trigrams.items():
        for token, count in followers.items():
            bigrams[context[1:]][token] += _dampened(count)
    counts = dict.fromkeys([START, END, NUMBER, UNKNOWN, *english], 0.0)
    for followers in bigrams.values():
        for token, count in followers.items():
            counts[token] += _dampened(count)

    total, english_total = sum(counts.values()), sum(english.values())
    unigrams = {
        token: (1 - ENGLISH_SHARE) * count / total + ENGLISH_SHARE * english.get(token, 1e-8) / english_total
        for token, count in counts.items()
    }
    rows = {context: _interpolated(followers, unigrams) for context, followers in bigrams.items()}
    rows |= {context: _interpolated(followers, rows[context[1:]][0]) for context, followers in trigrams.items()}

    tokens = sorted(unigrams, key=lambda token: (-unigrams[token], token))
    ids = {token: i for i, token in enumerate(tokens)}
    keyed = sorted((context_key([ids[token] for token in context]), row) for context, row in rows.items())
    return tokens, {
        "unigrams": np.log([unigrams[token] for token in tokens]).astype(np.float16),
        "contexts": np.array([key for key, _ in keyed]),
        "row_lengths": np.array([len(row) for _, (row, _) in keyed], dtype=np.int32),
        "backoffs": np.log([rest for _, (_, rest) in keyed]).astype(np.float16),
        "followers": np.array([ids[token] for _, (row, _) in keyed for token in row], dtype=np.int32),
        "follower_scores": np.array([min(log(p), -1e-3) for _, (row, _) in keyed for p in row.values()], np.float16),
    }


def coarse(scores: ArrayLike) -> NDArray[np.float16]:
    """Eighths are fine enough, and compress to half the size."""
    return np.asarray((np.asarray(scores) * 8).round() / 8, np.float16)


def _dampened(count: float) -> float:
    """What a count hands to the order below. Kneser and Ney hand down 1; a little more suits such sparse data."""
    return float(min(count, count**0.4))


def _interpolated(followers: Mapping[str, float], lower: Mapping[str, float]) -> tuple[dict[str, float], float]:
    """The followers' probabilities, and the weight of the order below."""
    discounted = {token: count - DISCOUNT * _dampened(count) for token, count in followers.items()}
    total = sum(followers.values()) + 1.0
    rest = 1 - sum(discounted.values()) / total
    return {token: count / total + rest * lower[token] for token, count in discounted.items()}, rest
