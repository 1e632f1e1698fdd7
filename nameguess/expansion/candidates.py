"""All candidates of many tables as flat arrays, so that their features cost a few NumPy calls in all."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.expansion.fusion import Fusion
from nameguess.expansion.proposals import TableProposal
from nameguess.lexicon.reading import Kind, Reading

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Features = dict[str, Floats]
"""Named measures, each with one value per path."""


class Candidates:
    """Three levels, each in order: columns have paths, and paths have words. `x_of_y[i]` is the x that y i is in."""

    def __init__(self, tables: Sequence[TableProposal]) -> None:
        self.tables = tables
        self.columns = [column for table in tables for column in table.columns]
        self.paths = [path for column in self.columns for path in column.paths]
        self.table_of_column = owners([len(table.columns) for table in tables])
        self.column_of_path = owners([len(column.paths) for column in self.columns])
        self.first_paths = np.searchsorted(self.column_of_path, np.arange(len(self.columns)))

        readings = numbering()
        used = np.array([readings[reading] for path in self.paths for reading in path.readings], dtype=np.intp)
        self.readings: list[Reading] = list(readings)
        sizes = np.array([len(reading.words) for reading in self.readings], dtype=np.intp)
        uses = owners(sizes[used])
        self.reading_of_word = used[uses]
        self.place_in_reading = np.arange(len(uses)) - np.searchsorted(uses, uses)
        self._spelling_of_word = (np.cumsum(sizes) - sizes)[self.reading_of_word] + self.place_in_reading
        self.path_of_word = owners([len(path.readings) for path in self.paths])[uses]
        self.column_of_word = self.column_of_path[self.path_of_word]
        self.table_of_word = self.table_of_column[self.column_of_word]

    def by_reading(self, value: Callable[[Reading], Any]) -> NDArray[Any]:
        """For each word, a value of its reading."""
        return np.array([*map(value, self.readings), value(_BLANK)])[self.reading_of_word]

    def by_word(self, value: Callable[[str], Any]) -> NDArray[Any]:
        """For each word, a value of its own."""
        spelled = [word for reading in self.readings for word in reading.words]
        values = {word: value(word) for word in dict.fromkeys([*spelled, "a"])}
        return np.array([*map(values.__getitem__, spelled), values["a"]])[self._spelling_of_word]

    def per_path(self, of_words: NDArray[Any]) -> Floats:
        return np.bincount(self.path_of_word, of_words, len(self.paths)).astype(np.float64)

    def per_column(self, of_paths: NDArray[Any]) -> Floats:
        return np.bincount(self.column_of_path, of_paths, len(self.columns)).astype(np.float64)

    def softmax(self, scores: Floats) -> Floats:
        """Among each column's paths."""
        odds = np.exp(scores - np.maximum.reduceat(scores, self.first_paths)[self.column_of_path])
        return np.asarray(odds / self.per_column(odds)[self.column_of_path])

    def belief(self, fusion: Fusion, known: Features) -> Floats:
        """In each path, from the features that are known so far."""
        return self.softmax(fusion.score(dict.fromkeys(fusion.weights, np.zeros(len(self.paths))) | known))


def numbering() -> dict[Any, int]:
    """A dictionary that gives each new key the next number."""
    return defaultdict(count().__next__)


def combined(*keys: Indices) -> Indices:
    """One number for each distinct combination of `keys`."""
    key = keys[0]
    for other in keys[1:]:
        key = np.unique(key * (other.max(initial=0) + 1) + other, return_inverse=True)[1]
    return key


def one_of_each(keys: Indices) -> Indices:
    """Where each of the numbers from zero up stands in `keys`."""
    places = np.zeros(keys.max(initial=-1) + 1, np.intp)
    places[keys] = np.arange(len(keys))
    return places


def owners(sizes: Sequence[int] | Indices) -> Indices:
    return np.repeat(np.arange(len(sizes)), np.asarray(sizes, dtype=np.intp))


_BLANK = Reading("", ("a",), Kind.OMITTED, 0.0, ("a",), 0.0, 0.0)
