"""Whether confidence means what it says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

Answer = tuple[float, bool]
"""A confidence, and whether the label was right."""

BINS = 10


class Bin(NamedTuple):
    answers: int
    confidence: float
    accuracy: float


def reliability(answers: Iterable[Answer]) -> list[Bin]:
    """The answers in tenths of confidence, lowest first. Empty bins are left out."""
    bins = defaultdict(list)
    for answer in answers:
        bins[min(int(answer[0] * BINS), BINS - 1)].append(answer)
    return [Bin(len(bins[i]), *map(fmean, zip(*bins[i], strict=True))) for i in sorted(bins)]


def calibration_error(answers: Sequence[Answer]) -> float:
    """The expected gap between confidence and accuracy."""
    return sum(b.answers * abs(b.confidence - b.accuracy) for b in reliability(answers)) / max(len(answers), 1)


def accuracy_by_coverage(answers: Iterable[Answer]) -> list[float]:
    """Item i is the accuracy of the i + 1 surest answers."""
    hits = accumulate(int(right) for _, right in sorted(answers, key=lambda answer: -answer[0]))
    return [hit / taken for taken, hit in enumerate(hits, 1)]
