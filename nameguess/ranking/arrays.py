"""Grouped arrays. An array named `x_of_y` has one entry for each y: the number of the x that it belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Sized
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def numbering() -> dict[Any, int]:
    """A dictionary that gives each new key the next number."""
    return defaultdict(count().__next__)


def integers(values: Iterable[int]) -> Array:
    return np.fromiter(values, np.int64)


def sizes(groups: Iterable[Sized]) -> Array:
    return integers(map(len, groups))


def owners(lengths: Array) -> Array:
    """`[2, 0, 1]` gives `[0, 0, 2]`."""
    return np.arange(len(lengths)).repeat(lengths)


def offsets(lengths: Array) -> Array:
    """Where each of some consecutive groups starts."""
    return np.asarray(lengths.cumsum() - lengths)


def ranges(starts: Array, lengths: Array) -> Array:
    """The ranges from each start, one after another."""
    shifts = (starts - offsets(lengths)).repeat(lengths)
    return np.asarray(shifts + np.arange(len(shifts)))


def members(lengths: Array, chosen: Array) -> Array:
    """The indices of the items in the `chosen` ones of some consecutive groups."""
    return ranges(offsets(lengths)[chosen], lengths[chosen])


def opens(groups: Array) -> Array:
    """Whether each item is the first of its run."""
    first = np.ones(len(groups), np.bool_)
    first[1:] = groups[1:] != groups[:-1]
    return first


def ranks(groups: Array) -> Array:
    """Each item's place in its run."""
    places = np.arange(len(groups))
    return np.asarray(places - np.maximum.accumulate(places * opens(groups)))


def best_first(groups: Array, scores: Array) -> Array:
    """The order by group, and within a group by falling score, to a thousandth."""
    return np.asarray(((groups << 32) - (scores.clip(-1e6, 1e6) * 1024).astype(np.int64)).argsort())


def first_of_each(keys: Array) -> Array:
    """Where each distinct key first stands, in order."""
    order = keys.argsort()
    return np.sort(np.minimum.reduceat(order, np.flatnonzero(opens(keys[order])))) if len(keys) else order


def group_max(groups: Array, values: Array, size: int = 0) -> Array:
    most = np.full(size or groups.max(initial=-1) + 1, -np.inf, values.dtype)
    np.maximum.at(most, groups, values)
    return most


def group_sum(groups: Array, values: Array) -> Array:
    """For each item, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups])


def softmax(groups: Array, scores: Array) -> Array:
    odds = np.exp(scores - group_max(groups, scores)[groups])
    return np.asarray(odds / group_sum(groups, odds))


def combined(first: Array, second: Array) -> Array:
    """A small number for each distinct pair of numbers."""
    return np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]


class Tally:
    """An amount for each of some integer keys, and zero for all others.

    Most keys that are asked for are absent, so a Bloom filter of one hash stands before the binary search.
    """

    def __init__(self, keys: Array, amounts: Array | None = None, distinct: bool = False) -> None:
        """The amounts of equal keys add up. `distinct` promises that the keys are distinct and in order already."""
        if not distinct or amounts is None:
            keys, places = np.unique(keys, return_inverse=True)
            amounts = np.bincount(places, amounts, len(keys))
        self.keys, self.amounts = keys.astype(np.int64, copy=False), amounts.astype(np.float32)
        self._bits = min(len(keys).bit_length() + 4, 23)
        self._filter = np.zeros(1 << self._bits, np.bool_)
        self._filter[self._slots(self.keys)] = True

    def __getitem__(self, keys: Array) -> Array:
        likely = np.flatnonzero(self._filter.take(self._slots(keys)))
        wanted, amounts = keys[likely], np.zeros(len(keys), np.float32)
        places = self.keys.searchsorted(wanted).clip(max=len(self.keys) - 1)
        amounts[likely] = self.amounts[places] * (self.keys[places] == wanted)
        return amounts

    def _slots(self, keys: Array) -> Array:
        return np.asarray(keys * 0x2545F4914F6CDD1D >> (64 - self._bits))  # a negative slot counts from the end
