"""A small network that says how well a word suits its neighbours, its table and its column's values.

The n-grams know only the pairs that they have seen. The network reads words as vectors of their meaning, so having
seen "museum area" it also expects "gallery area".
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.loading import part_loader, read_arrays
from nameguess.lexicon.ngrams import NUMBER, UNKNOWN
from nameguess.lexicon.values import KINDS, value_kind, value_words
from nameguess.schema.table import Column

NETWORK = "network.npz"
LENGTH = 5.0
"""Of each word's vector."""
SCALE = 24
"""Vectors are stored as this many times their value, in a byte."""

Vectors = NDArray[np.float32]
Numbers = NDArray[np.intp]


class Meanings:
    """A vector for each word."""

    def __init__(self, words: Sequence[str], vectors: NDArray[np.int8], telling: NDArray[Any]) -> None:
        """`telling` is how much a word says about its table: the commonest say nothing."""
        self.numbers, self._vectors, self._telling = {word: i for i, word in enumerate(words)}, vectors, telling

    def number(self, word: str) -> int:
        return self.numbers.get(word) or self.numbers[NUMBER if word[0].isdigit() else UNKNOWN]

    def __getitem__(self, numbers: Any) -> Vectors:
        return np.asarray(self._vectors[numbers] * np.float32(1 / SCALE))

    def sums(self, numbers: Numbers, groups: Numbers, count: int, weights: Any = 1.0) -> Vectors:
        """What the words in each of `count` groups say together."""
        shares = (self._telling[numbers] * weights).astype(np.float32)
        return sum_by(groups, self[numbers] * shares[:, None], count)

    def gists(self, texts: Sequence[Iterable[str]]) -> Vectors:
        found = [(i, number) for i, text in enumerate(texts) for word in text if (number := self.numbers.get(word))]
        groups, numbers = np.array(found, np.intp).reshape(-1, 2).T
        return self.sums(numbers, groups, len(texts))

    def surroundings(self, others: Vectors, titles: Vectors, columns: Sequence[Column]) -> Vectors:
        """For each column: the gists of its table's other names, of the title and of its values, and their kind."""
        gists = [(others, 8), (titles, 4), (self.gists([*map(value_words, columns)]), 4)]
        capped = (gist / (np.linalg.norm(gist, axis=1, keepdims=True) / LENGTH + doubt) for gist, doubt in gists)
        kinds = np.array([*map(value_kind, columns)], float)[:, None] == np.arange(len(KINDS))
        return np.hstack([*capped, kinds], dtype=np.float32)


def expectation(layers: Mapping[str, Any], before: Any, after: Any, around: Any) -> Any:
    """A word's suitability is its dot product with this. The arguments are NumPy's or, in training, PyTorch's."""
    hidden = before @ layers["before"] + after @ layers["after"] + around @ layers["around"] + layers["bias"]
    return hidden.clip(min=0) @ layers["out"] + around @ layers["direct"]


class Suitability:
    def __init__(self, folder: Path) -> None:
        arrays = read_arrays(folder / NETWORK)
        words = arrays.pop("words").tobytes().decode().split()
        self.meanings = Meanings(words, arrays.pop("vectors"), arrays.pop("telling"))
        self._usages = arrays.pop("as_neighbour"), arrays.pop("as_word")
        self._layers = {name: layer.astype(np.float32) for name, layer in arrays.items()}

    def expect(self, before: Numbers, after: Numbers, around: Vectors) -> Vectors:
        return np.asarray(expectation(self._layers, self._used(before, 0), self._used(after, 0), around))

    def score(self, words: Numbers, expected: Vectors) -> Vectors:
        """log P(word | surroundings) - log P(word)"""
        return np.asarray(np.einsum("ij,ij->i", self._used(words, 1), expected))

    def _used(self, numbers: Numbers, role: int) -> Vectors:
        """The commonest words have learned a usage on top of their meaning. The last row, for all others, is zero."""
        usages = self._usages[role]
        distinct, again = np.unique(numbers, return_inverse=True)
        vectors = self.meanings[distinct] + usages[distinct.clip(max=len(usages) - 1)] * np.float32(1 / SCALE)
        return np.asarray(vectors[again])


def sum_by(groups: Numbers, rows: Vectors, count: int) -> Vectors:
    """`groups` is in order."""
    sums = np.zeros((count, rows.shape[1]), np.float32)
    present, starts = np.unique(groups, return_index=True)
    sums[present] = np.add.reduceat(rows, starts)
    return sums


load_suitability = part_loader(Suitability, NETWORK, "the network")
