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
    return in_order(groups << 22 | ((2047 - scores.clip(-2047, 2047)) * 1024).astype(np.int64))[1]


def first_of_each(keys: Array) -> Array:
    """Where each distinct key first stands, in order."""
    order = keys.argsort()
    return np.sort(np.minimum.reduceat(order, np.flatnonzero(opens(keys[order])))) if len(keys) else order


def in_order(keys: Array) -> tuple[Array, Array]:
    """The integers sorted, and their stable order. Sorting them with their places packed in beats `argsort`."""
    bits = len(keys).bit_length()
    if max(int(keys.max(initial=0)), -int(keys.min(initial=0))).bit_length() + bits > 63:
        return keys[order := keys.argsort(kind="stable")], order
    packed = keys << bits | np.arange(len(keys))
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1


def distinct(keys: Array) -> tuple[Array, Array]:
    """As `np.unique` with its inverse, for integers."""
    keys, order = in_order(keys)
    is_new, inverse = opens(keys), np.empty_like(order)
    inverse[order] = is_new.cumsum() - 1
    return keys[is_new], inverse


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
    return distinct(first * (second.max(initial=0) + 1) + second)[1]


class Tally:
    """An amount for each of some integer keys, and zero for all others.

    A hash table finds most keys in one step. Those that share a slot are left to a binary search.
    """

    def __init__(self, keys: Array, amounts: Array | None = None, are_distinct: bool = False) -> None:
        """The amounts of equal keys add up. `are_distinct` promises that the keys are distinct and in order already."""
        if not are_distinct or amounts is None:
            keys, places = distinct(keys.astype(np.int64, copy=False))
            amounts = np.bincount(places, amounts, len(keys))
        self.keys, self.amounts = keys.astype(np.int64, copy=False), amounts.astype(np.float32, copy=False)
        self._bits = min(len(keys).bit_length() + 3, 22)
        self._table, slots = np.zeros(1 << self._bits, np.int32), self._slots(self.keys)
        self._table[slots] = places = np.arange(1, len(keys) + 1, dtype=np.int32)
        self._table[slots[self._table[slots] != places]] = -1

    def __getitem__(self, keys: Array) -> Array:
        places = self._table.take(self._slots(keys))
        likely = np.flatnonzero(places != 0)
        wanted, places, amounts = keys[likely], places[likely] - 1, np.zeros(len(keys), np.float32)
        shared = np.flatnonzero(places < 0)
        places[shared] = self.keys.searchsorted(wanted[shared]).clip(max=len(self.keys) - 1)
        amounts[likely] = self.amounts.take(places) * (self.keys.take(places) == wanted)
        return amounts

    def _slots(self, keys: Array) -> Array:
        return np.asarray((keys * 0x2545F4914F6CDD1D).view(np.uint64) >> np.uint64(64 - self._bits)).view(np.int64)
