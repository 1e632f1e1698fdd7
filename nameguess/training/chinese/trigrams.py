"""Estimate a trigram model, laid out as `Trigrams` reads it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.terms import Words
from nameguess.training.lexicon.ngrams import coarse, estimate_ngrams


def estimate_trigrams(
    names: Mapping[Words, float], frequencies: Mapping[str, float]
) -> tuple[list[str], dict[str, NDArray[Any]]]:
    """The tokens and their arrays. `frequencies` holds every token's frequency outside `names`."""
    tokens, estimated = estimate_ngrams(names, frequencies)
    arrays: Mapping[str, NDArray[Any]] = estimated
    lengths = arrays["row_lengths"]
    order = np.lexsort((arrays["followers"], np.arange(len(lengths)).repeat(lengths)))
    return tokens, {
        "unigrams": arrays["unigrams"],
        "context_gaps": np.diff(arrays["contexts"], prepend=0),
        "row_lengths": lengths,
        "backoffs": coarse(arrays["backoffs"]),
        "followers": arrays["followers"][order],
        "follower_scores": coarse(arrays["follower_scores"][order]),
    }
