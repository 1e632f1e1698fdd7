"""A small network that says how well a word suits its neighbours, its table and its column's values.

The n-grams know only the pairs that they have seen. The network reads words as vectors of their meaning, so having
seen "museum area" it also expects "gallery area".
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.ranking.arrays import distinct, in_order, opens
from nameguess.ranking.loading import part_loader, read_arrays
from nameguess.ranking.ngrams import NUMBER, UNKNOWN
from nameguess.ranking.values import KINDS, value_kind, value_words
from nameguess.schema.table import Column

NETWORK = "network.npz"
LENGTH = 5.0
"""The Euclidean length that each word's vector is scaled to."""
SCALE = 24
"""Vectors are stored as this many times their value, in a byte."""

Vectors = NDArray[np.float32]
Numbers = NDArray[np.intp]


class Meanings:
    """A vector for each word."""

    def __init__(self, words: Sequence[str], vectors: NDArray[np.int8], salience: NDArray[Any]) -> None:
        """`vectors` is [word, dimension]. `salience` is how much each word says about its table: the commonest, 0."""
        self.numbers, self._vectors, self._salience = dict(zip(words, count())), vectors, salience

    def number(self, word: str) -> int:
        return self.numbers.get(word) or self.numbers[NUMBER if word[0].isdigit() else UNKNOWN]

    def __getitem__(self, numbers: Any) -> Vectors:
        return np.asarray(self._vectors[numbers] * np.float32(1 / SCALE))

    def sums(self, numbers: Numbers, groups: Numbers, size: int, weights: Any = 1.0) -> Vectors:
        """What the words in each of `size` groups say together."""
        shares = (self._salience[numbers] * weights).astype(np.float32)
        return sum_by(groups, self[numbers] * shares[:, None], size)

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
    """A word's suitability is its dot product with this. Training takes its gradient in PyTorch."""
    hidden = before @ layers["before"] + after @ layers["after"] + around @ layers["around"] + layers["bias"]
    return hidden.clip(min=0) @ layers["out"] + around @ layers["direct"]


class Suitability:
    CHUNK = 2048
    """It reads this many places at a time, which stay in the processor's cache."""

    def __init__(self, folder: Path) -> None:
        arrays = read_arrays(folder / NETWORK)
        words = arrays.pop("words").tobytes().decode().split()
        self.meanings = Meanings(words, arrays.pop("vectors"), arrays.pop("telling"))
        self._usages = arrays.pop("as_neighbour"), arrays.pop("as_word")
        self._layers = {name: layer.astype(np.float32) for name, layer in arrays.items()}

    def score(
        self, word: Numbers, gap: Numbers, before: Numbers, after: Numbers, column: Numbers, around: Vectors
    ) -> Vectors:
        """[place]: log P(word | surroundings) - log P(word). `around` is [column, dimension]; the rest are [place].

        Places with the same neighbours in the same column share a `gap`. Each layer's product is taken once for each
        distinct input, which is `expectation` at a fraction of the work.
        """
        layers, (words, again) = self._layers, distinct(np.concatenate([word, before, after]))
        word, before, after = again.reshape(3, -1)
        as_neighbour, as_word = (
            self.meanings[words] + usages[words.clip(max=len(usages) - 1)] * np.float32(1 / SCALE)
            for usages in self._usages  # the commonest words have a usage on top of their meaning; the last row is zero
        )
        from_before, from_after = as_neighbour @ layers["before"], as_neighbour @ layers["after"]
        from_around, direct = around @ layers["around"] + layers["bias"], around @ layers["direct"]
        order, scores = in_order(gap)[1], np.zeros(len(gap), np.float32)
        for places in np.split(order, range(self.CHUNK, len(order), self.CHUNK)):
            once = places[is_new := opens(gap[places])]
            hidden = from_before[before[once]] + from_after[after[once]] + from_around[column[once]]
            expected = hidden.clip(min=0) @ layers["out"] + direct[column[once]]
            scores[places] = np.einsum("ij,ij->i", as_word[word[places]], expected[is_new.cumsum() - 1])
        return scores


def sum_by(groups: Numbers, rows: Vectors, size: int) -> Vectors:
    """`groups` is in order."""
    sums = np.zeros((size, rows.shape[1]), np.float32)
    starts = np.flatnonzero(opens(groups))
    sums[groups[starts]] = np.add.reduceat(rows, starts)
    return sums


load_suitability = part_loader(Suitability, NETWORK, "the network")
