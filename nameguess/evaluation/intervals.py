"""How much better one system is than another on the same columns, with an interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

DRAWS = 2000

Outcomes = Sequence[tuple[str, bool]]
"""For each column, its table's name and whether its label was right."""


class Gain(NamedTuple):
    """In points of EM, with the ends of a 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:+.1f} points (95% interval {self.low:+.1f} to {self.high:+.1f})"


def paired_gain(sets: Sequence[tuple[Outcomes, Outcomes]]) -> Gain:
    """The first system's lead in the mean of the sets. Columns of a table go together, so tables are resampled."""
    random, means, draws = np.random.default_rng(0), [], []
    for ours, theirs in sets:
        table = np.unique([name for name, _ in ours], return_inverse=True)[1]
        lead = np.bincount(table, [100 * (a - b) for (_, a), (_, b) in zip(ours, theirs, strict=True)])
        drawn = random.multinomial(len(lead), np.full(len(lead), 1 / len(lead)), DRAWS)
        means.append(lead.sum() / len(table))
        draws.append(drawn @ lead / (drawn @ np.bincount(table)))
    return Gain(float(np.mean(means)), *np.percentile(np.mean(draws, axis=0), [2.5, 97.5]).tolist())
