"""Learn from known pairs what search results are worth."""

from collections.abc import Sequence

import numpy as np

from nameguess.abbreviation.model.model import Ranking
from nameguess.abbreviation.search.evidence import Evidence, choices
from nameguess.abbreviation.search.factors import FACTORS, Observer
from nameguess.abbreviation.search.patterns import PUBLISHED, mine_patterns
from nameguess.training.abbreviation.pairs import Pair
from nameguess.training.weights.listwise import fit_linear

_L2 = 2.0


def fit_evidence(ranked: Sequence[tuple[Pair, Ranking]], observer: Observer) -> Evidence:
    """A co-occurrence never counts against a candidate, whatever the accidents of a small corpus."""
    seen = [(pair, ranking) for pair, ranking in dict(ranked).items() if observer.knows(pair.full)]
    mined = mine_patterns(observer.cooccurrence(*pair).together for pair, _ in seen)
    patterns = list(dict.fromkeys([*mined, *PUBLISHED]))

    agreed = [stated[pair.short] / stated.total() for pair, _ in seen if (stated := observer.stated(pair.full))]
    trust = (sum(agreed) + 3) / (len(agreed) + 4)
    if not seen:
        return Evidence(patterns, [0.0] * 2 * FACTORS, trust)

    lists = []
    for number, (pair, ranking) in enumerate(seen):
        rows, prior = choices(ranking, observer.factors(pair.full, ranking.shorts, patterns))
        right = np.arange(len(rows)) == pair.rank_in(ranking.shorts) % len(rows)
        lists.append((rows, np.full(len(rows), number), right, prior))
    rows, numbers, right, prior = (np.concatenate(parts) for parts in zip(*lists, strict=True))
    return Evidence(patterns, fit_linear(rows, numbers, right, _L2, prior, least=0).tolist(), trust)
