"""Features are hashed to rows of a table, so that a model holds numbers and none of the text that it learned from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hashed(bits: int, template: int, *parts: Array) -> Array:
    """A row number below 2**bits for each combination of the parts, which are broadcast together."""
    state = np.array([template + 1], np.uint64) * _MULTIPLIER
    for part in parts:
        state = (state ^ (state >> np.uint64(29)) ^ part.astype(np.uint64)) * _MULTIPLIER
    return (state >> np.uint64(64 - bits)).astype(np.int32)


def shifted(values: Array, by: int) -> Array:
    """Each position's neighbour `by` places to the right, or zero past the end."""
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(abs(by), abs(by))])
    return padded[..., abs(by) + by : abs(by) + by + values.shape[-1]]


def code_points(texts: list[str]) -> Array:
    """A row for each text, padded with zeros."""
    return np.array(texts, dtype=str).view(np.int32).reshape(len(texts), -1)
