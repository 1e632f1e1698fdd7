"""From the labels that a model wrote to one guess, with the probability that it is right."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from nameguess.decoding.guesses import as_it_is
from nameguess.rules.splitting import words
from nameguess.schema.expansion import Guess

UNTUNED = 0.2
"""What the probabilities of a model without an adapter are worth: it copies the name, and is sure of its copy."""

_PUNCTUATION = re.compile(r"[^\w\s]")


class Written(NamedTuple):
    label: str
    logprob: float
    """Of the label and its separator, summed over the spellings that the search met."""


def best_guess(name: str, written: Sequence[Written], tuned: bool) -> Guess:
    if not written:
        return as_it_is(name)
    best, *others = (_with_punctuation(name, each.label) for each in written[:5])
    return Guess(best, math.exp(written[0].logprob) * (1 if tuned else UNTUNED), tuple(others))


def _with_punctuation(name: str, label: str) -> str:
    """A model that writes bare words would turn "Price (USD)" into "price usd"."""
    return name if " " in name and _PUNCTUATION.search(name) and words(name) == label.split() else label
