"""What a word says about the kind of its column's values."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from nameguess.ranking.values import KINDS
from nameguess.training.ngrams import coarse

COMMON = 12_000
"""Only the most common tokens have enough evidence."""


def value_affinities(columns: Iterable[tuple[Sequence[str], int]], ids: Mapping[str, int]) -> NDArray[np.float16]:
    """log P(kind | token) - log P(kind), as [token, whether it ends the name, kind], from (name, kind) pairs."""
    counts = np.zeros((COMMON, 2, len(KINDS)))
    for name, kind in set(columns):
        for i, token in enumerate(name, 1):
            if ids[token] < COMMON:
                counts[ids[token], int(i == len(name)), kind] += 1
    prior = counts.sum((0, 1)) + 1
    prior /= prior.sum()
    anywhere = _smoothed(counts.sum(1, keepdims=True), prior, 12)
    return coarse(np.log(_smoothed(counts, anywhere, 10) / prior))


def _smoothed(counts: NDArray[np.float64], prior: NDArray[np.float64], weight: float) -> NDArray[np.float64]:
    return np.asarray((counts + weight * prior) / (counts.sum(-1, keepdims=True) + weight))
