"""Text and features are hashed to numbers, so that a model holds none of the text that it learned from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BITS = 20
"""A table of weights has 2**BITS rows."""

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def mixed(state: Array, part: Array) -> Array:
    """The key of a sequence that has grown by one part."""
    return np.asarray((state ^ (state >> np.uint64(29)) ^ part.astype(np.uint64)) * _MULTIPLIER)


def feature_rows(templates: Sequence[Sequence[Array]], first: int = 1) -> Array:
    """For each template, the row of weights for each combination of its parts. Templates are the last axis."""
    rows = []
    for number, parts in enumerate(templates, first):
        state = np.array([number], np.uint64) * _MULTIPLIER
        for part in parts:
            state = mixed(state, part)
        rows.append((state >> np.uint64(64 - BITS)).astype(np.int32))
    return np.stack(np.broadcast_arrays(*rows), -1)


def text_keys(characters: Array) -> Array:
    """A key for each row of code points. Zeros do not count, wherever they stand."""
    state = np.zeros(characters.shape[:-1], np.uint64)
    for column in np.moveaxis(characters, -1, 0):
        state = np.where(column > 0, mixed(state, column), state)
    return state


def shifted(values: Array, by: int) -> Array:
    """Each position's neighbour `by` places to the right, or zero past the end."""
    moved, length = np.zeros_like(values), values.shape[-1]
    if abs(by) < length:
        moved[..., max(-by, 0) : length - max(by, 0)] = values[..., max(by, 0) : length + min(by, 0)]
    return moved


def rounded(weights: Array) -> Array:
    """Coarse enough to compress well."""
    return np.asarray(np.round(weights * 32) / 32 + 0.0, np.float16)


def code_points(texts: Sequence[str]) -> Array:
    """A row for each text, padded with zeros."""
    return np.array(texts, dtype=str).view(np.int32).reshape(len(texts), -1)
