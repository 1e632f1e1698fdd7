"""Revise the model's ranking in the light of searches."""

from dataclasses import dataclass

import numpy as np

from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.model.model import Ranking, log_softmax
from nameguess.abbreviation.search.factors import Observer


@dataclass(frozen=True)
class Evidence:
    patterns: list[str]
    weights: list[float]
    trust: float
    """How often an abbreviation that a text states outright is the known one."""

    def revise(self, full: str, ranking: Ranking, observer: Observer) -> Ranking:
        if not observer.knows(full):
            return ranking
        rows, prior = choices(ranking, observer.factors(full, ranking.shorts, self.patterns))
        chances = dict(zip(ranking.shorts, np.exp(log_softmax(prior + rows @ self.weights)), strict=False))
        if stated := observer.stated(full):
            chances = {
                short: (1 - self.trust) * chances.get(short, 0) + self.trust * stated[short] / stated.total()
                for short in [*chances, *stated]
            }
        return Ranking.of(list(chances), np.array(list(chances.values())))


def choices(ranking: Ranking, factors: Array) -> tuple[Array, Array]:
    """Features and the model's log-probability for each candidate, and last for "none of these".

    Features only compare the candidates with each other, so that weights from a small corpus suit a large one.
    """
    features = np.hstack([factors > 0, factors / (factors.max(0) + 1)])
    rows = np.vstack([features - features.mean(0), np.zeros(features.shape[1])])
    return rows, np.log(np.maximum([*ranking.probabilities, 1 - sum(ranking.probabilities)], 1e-9))
