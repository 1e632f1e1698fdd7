"""Estimate the trigram model of readable names, with interpolated Kneser-Ney smoothing."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nameguess.ranking.ngrams import END, NUMBER, START, UNKNOWN, context_key

DISCOUNT = 0.85
PROSE_SHARE = 0.25
"""How much of a word's probability comes from general text rather than from headers."""

Name = tuple[str, ...]


def estimate_ngrams(
    names: Mapping[Name, float], prose: Mapping[str, float]
) -> tuple[list[str], dict[str, NDArray[np.generic]]]:
    """The tokens, most common first, and the arrays that `NGrams` reads. `names` holds tokens, with weights.

    `prose` has the frequencies of words in general text.
    """
    trigrams: dict[Name, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, weight in names.items():
        padded = (START, START, *name, END)
        for i in range(2, len(padded)):
            trigrams[padded[i - 2 : i]][padded[i]] += weight
    bigrams: dict[Name, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for context, followers in trigrams.items():
        for token, count in followers.items():
            bigrams[context[1:]][token] += _dampened(count)
    counts = dict.fromkeys([START, END, NUMBER, UNKNOWN, *prose], 0.0)
    for followers in bigrams.values():
        for token, count in followers.items():
            counts[token] += _dampened(count)

    total, prose_total = sum(counts.values()), sum(prose.values())
    unigrams = {
        token: (1 - PROSE_SHARE) * count / total + PROSE_SHARE * prose.get(token, 1e-8) / prose_total
        for token, count in counts.items()
    }
    rows = {context: _interpolated(followers, unigrams) for context, followers in bigrams.items()}
    rows |= {context: _interpolated(followers, rows[context[1:]][0]) for context, followers in trigrams.items()}

    tokens = sorted(unigrams, key=lambda token: (-unigrams[token], token))
    ids = {token: i for i, token in enumerate(tokens)}
    contexts = np.array([[-1, *map(ids.__getitem__, context)][-2:] for context in rows])
    keys = context_key(contexts[:, 0], contexts[:, 1])
    in_order = [*map([*rows.values()].__getitem__, keys.argsort())]
    seen = [sorted((ids[token], chance) for token, chance in row.items()) for row, _ in in_order]
    return tokens, {
        "unigrams": np.log([unigrams[token] for token in tokens]).astype(np.float16),
        "context_gaps": np.diff(np.sort(keys), prepend=0),
        "row_lengths": np.array([*map(len, seen)], np.int32),
        "backoffs": coarse(np.log([rest for _, rest in in_order])),
        "followers": np.array([token for row in seen for token, _ in row], np.min_scalar_type(len(tokens))),
        "follower_scores": coarse(np.log([chance for row in seen for _, chance in row])),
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
