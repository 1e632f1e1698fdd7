"""What a word says about its surroundings: the kind of its column's values, and the topic of its table."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from nameguess.lexicon.values import KINDS
from nameguess.training.lexicon.ngrams import coarse

COMMON = 12_000
"""Only the most common tokens have enough evidence."""
DIMENSIONS = 96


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


def topic_vectors(tables: Iterable[Iterable[str]], ids: Mapping[str, int]) -> NDArray[np.int8]:
    """Vectors of length 127 that are close for tokens that share tables: the SVD of their positive PMI."""
    bags = sorted({tuple(sorted({ids[token] for token in table if ids[token] < COMMON})) for table in tables})
    cells = [(row, token, len(bag) ** -0.5) for row, bag in enumerate(bags) for token in bag]
    rows, tokens, weights = zip(*cells, strict=True)
    holds = sparse.csr_array((weights, (rows, tokens)), shape=(len(bags), COMMON), dtype=np.float32)
    shared = (holds.T @ holds).tocoo()
    totals = shared.sum(1)
    smoothed = totals**0.75 / (totals**0.75).sum()
    shared.data = np.log(shared.data / totals[shared.row] / smoothed[shared.col]).clip(min=0)
    left, strengths, _ = randomized_svd(shared.tocsr(), DIMENSIONS + 1, n_iter=3, random_state=0)
    vectors = left[:, 1:] * strengths[1:] ** 0.5
    return np.asarray((127 * vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)).round(), np.int8)
