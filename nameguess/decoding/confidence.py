"""From the labels that a model wrote to one guess, with the probability that it is right."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from nameguess.decoding.guesses import as_it_is
from nameguess.ranking.weights import Scorer
from nameguess.rules.splitting import words
from nameguess.schema.expansion import Guess

UNTUNED = 0.2
"""What the probabilities of a model without an adapter are worth: it copies the name, and is sure of its copy."""

_PUNCTUATION = re.compile(r"[^\w\s]")


class Written(NamedTuple):
    label: str
    logprob: float
    """Of the label and its separator, summed over the spellings that the search met."""


def best_guess(name: str, written: Sequence[Written], tuned: bool, calibration: Scorer | None) -> Guess:
    """The unconstrained baselines have no `calibration`, and keep the model's own probability."""
    if not written:
        return as_it_is(name)
    best, *others = (_with_punctuation(name, each.label) for each in written[:5])
    confidence = calibration.chance(signals(written)).item() if tuned and calibration else math.exp(written[0].logprob)
    return Guess(best, round(confidence if tuned else confidence * UNTUNED, 3), tuple(others))


def signals(written: Sequence[Written]) -> dict[str, list[float]]:
    """The model spends probability on labels that the rules refuse, so the label's share of the rest counts too."""
    best = min(written[0].logprob, -1e-4)
    share = 1 / sum(math.exp(each.logprob - written[0].logprob) for each in written)
    return {"bias": [1.0], "log-odds": [best - math.log(-math.expm1(best))], "share": [share]}


def _with_punctuation(name: str, label: str) -> str:
    """A model that writes bare words would turn "Price (USD)" into "price usd"."""
    return name if " " in name and _PUNCTUATION.search(name) and words(name) == label.split() else label
