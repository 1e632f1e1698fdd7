"""The ranker: a small network that reads a phrase and judges all of its candidates together.

`forward` uses only what NumPy and PyTorch share, so that PyTorch trains it and NumPy alone runs it.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from nameguess.abbreviation.model.candidates import Candidates
from nameguess.abbreviation.model.hashing import Array, text_keys
from nameguess.abbreviation.model.phrases import Phrases
from nameguess.abbreviation.model.words import PARTS_OF_SPEECH

Tensor = Any
ABSENT = -1e4
"""The score of a rank that a phrase has no candidate for."""


class Inputs(NamedTuple):
    """The first axis of each is the phrase. Positions include a blank one at either end."""

    vectors: Tensor
    """[position, dimension]: the character's embedding."""
    places: Tensor
    """[position, feature]: where it stands, and in what kind of word."""
    pooling: Tensor
    """[4, position, position]: what to average for the left and right neighbours, the word and the phrase."""
    bigrams: Tensor
    """[rank, position * position]: the characters that the candidate makes neighbours."""
    dropped: Tensor
    """[rank, position]"""
    measures: Tensor
    """[rank, feature]: the dense features."""
    present: Tensor
    """[rank]: 1 for a candidate, and 0 for padding."""


class Outputs(NamedTuple):
    scores: Tensor
    auxiliary: Tensor
    """[phrase, rank]: scores from the characters alone, for an auxiliary loss that keeps their encoder learning."""
    found: Tensor
    """The log-odds that the phrase has an abbreviation, and that it is among the candidates."""


def inputs(phrases: Phrases, candidates: Candidates, measures: Array) -> Inputs:
    def framed(values: Array) -> Array:
        return np.pad(values, [(0, 0), (1, 1)] + [(0, 0)] * (values.ndim - 2)).astype(np.float32)

    size = phrases.length + 2
    number = framed(phrases.fine.number)
    word = number[:, :, None] == number[:, None]
    around = np.eye(size, k=-1), np.eye(size, k=1), word / word.sum(2, keepdims=True), np.array(1 / size)
    kept = np.pad(candidates.kept, [(0, 0), (1, 1)], constant_values=True)
    order = np.where(kept, kept.cumsum(1, dtype=np.int8), -2)
    bigrams = (order[:, :, None] + 1 == order[:, None]).reshape(len(kept), -1)
    return Inputs(
        vectors=framed(phrases.words.vectors[phrases.characters]) / 3,
        places=framed(_places(phrases)),
        pooling=np.stack(np.broadcast_arrays(*around), 1, dtype=np.float32),
        bigrams=candidates.table(bigrams).astype(np.float32),
        dropped=candidates.table(~kept).astype(np.float32),
        measures=candidates.table(measures.astype(np.float32)),
        present=candidates.table(np.ones(len(kept), np.float32)),
    )


def forward(
    weights: Mapping[str, Tensor], given: Inputs, drop: Callable[[Tensor, float], Tensor] = lambda values, _: values
) -> Outputs:
    def dense(name: str, values: Tensor) -> Tensor:
        flat = values.reshape(-1, values.shape[-1]) @ weights[name] + weights[f"{name}_bias"]
        return flat.reshape(*values.shape[:-1], -1)

    letters = drop((dense("vectors", drop(given.vectors, 1)) + dense("places", given.places)).clip(0), 0.2)
    context = sum(dense(f"around{side}", given.pooling[:, side] @ letters) for side in range(4))
    letters = drop(letters + (dense("itself", letters) + context).clip(0), 1)

    pairs = (dense("left", letters)[:, :, None] + dense("right", letters)[:, None]).clip(0)
    bigrams = given.bigrams @ pairs.reshape(len(pairs), -1, pairs.shape[-1])
    choice = bigrams - given.dropped @ dense("dropped", letters)

    measured = dense("measures", (given.measures - weights["mean"]) / weights["spread"])
    hidden = drop((measured + 0.3 * dense("choice", choice)).clip(0), 0.2)
    absent = ABSENT * (1 - given.present)
    overview = dense("first", hidden[:, 0]) + dense("phrase", letters.mean(1))
    return Outputs(
        scores=dense("score", hidden)[..., 0] + absent,
        auxiliary=dense("reading", choice)[..., 0] + absent,
        found=dense("found", overview.clip(0))[:, 0],
    )


def _places(phrases: Phrases) -> Array:
    words, fine, coarse, own = phrases.words, phrases.fine, phrases.coarse, phrases.spans[..., 0]
    position = np.arange(phrases.length) + np.zeros_like(own)
    whole = words.rows(text_keys(phrases.characters))[:, None] + np.zeros_like(own)
    kinds = [
        *((fine.offset, 3), (fine.size - 1, 3), (coarse.offset, 3), (coarse.size - 1, 4)),
        *((fine.number - 1, 3), (fine.remaining, 3), (position, 3), (position[:, ::-1], 3)),
        (np.full_like(own, phrases.length - 2), 7),
        *((words.tag[fine.row], PARTS_OF_SPEECH), (words.tag[whole], PARTS_OF_SPEECH)),
    ]
    levels = np.stack([words.starts[own], words.ends[own], words.news[own], words.news[fine.row]], -1) / 4 - 3
    flags = [2 * np.eye(count, dtype=np.float32)[np.minimum(kind, count - 1)] for kind, count in kinds]
    return np.concatenate([*flags, levels], -1, dtype=np.float32)
