"""What general dictionaries say about a string, and word segmentation."""

from dataclasses import dataclass

import numpy as np

from nameguess.abbreviation.model.hashing import Array, mixed, shifted, text_keys

LONGEST_WORD = 7
PARTS_OF_SPEECH = 64
PLANE = 1 << 16
"""Tables of characters cover Unicode's first plane."""
_WORD_COST = 36.0
"""In the units of `Words.news`: about the logarithm of the size of its corpus."""


def short_keys(keys: Array) -> Array:
    return (keys >> np.uint64(32)).astype(np.uint32)


@dataclass(frozen=True)
class Words:
    """One row for each known string, in the order of their keys. Row 0 stands for all unknown ones."""

    keys: Array
    news: Array
    """Twice the logarithm of its count in jieba's dictionary."""
    web: Array
    """Twice the logarithm of its count in wordfreq."""
    tag: Array
    """Its part of speech."""
    entry: Array
    """1 for a headword of CC-CEDICT, and 2 for one that it calls an abbreviation."""
    meaning: Array
    """A bit for each word of its English definitions: two words of like meaning share bits."""
    starts: Array
    """For one or two characters: twice the logarithm of the number of longer words that start with them."""
    ends: Array
    pairs: Array
    """The sorted keys of the (full form, abbreviation) pairs that CC-CEDICT lists."""
    plain: Array
    """For each code point: how far away its simplified or half-width form is."""
    vectors: Array
    """For each code point: its BERT embedding in fewer dimensions, in thirds of a standard deviation."""

    def simplified(self, characters: Array) -> Array:
        characters = np.minimum(characters, PLANE - 1)
        return np.asarray(characters + self.plain[characters])

    def rows(self, keys: Array) -> Array:
        wanted, places = np.unique(short_keys(keys), return_inverse=True)
        found = np.searchsorted(self.keys, wanted) % len(self.keys)
        return np.where(self.keys[found] == wanted, found, 0)[places].reshape(keys.shape)

    def commonness(self, rows: Array) -> Array:
        return np.asarray(np.maximum(self.news[rows], self.web[rows]))

    def span_rows(self, characters: Array, longest: int = LONGEST_WORD) -> Array:
        """[text, start, length - 1]: the row of each part of each text."""
        state, keys = np.zeros(characters.shape, np.uint64), []
        for offset in range(longest):
            state = mixed(state, last := shifted(characters, offset))
            keys.append(state * (last > 0))
        return self.rows(np.stack(keys, -1))

    def segment(self, characters: Array, spans: Array) -> "Segmentation":
        """The likeliest segmentation under a unigram model. `spans` is what `span_rows` gives."""
        count, length, longest = spans.shape
        commonness = self.commonness(spans)
        scores = np.where(commonness > 0, commonness - _WORD_COST, -np.inf)
        scores[..., 0] = np.where(characters > 0, commonness[..., 0] - _WORD_COST, 0)
        best, sizes = np.zeros((count, length + longest)), np.zeros((count, length), np.int64)
        for start in reversed(range(length)):
            ways = scores[:, start] + best[:, start + 1 : start + 1 + longest]
            best[:, start], sizes[:, start] = ways.max(1), ways.argmax(1) + 1
        texts, starts = np.arange(count), np.zeros((count, length), np.int64)
        for position in range(1, length):
            last = starts[:, position - 1]
            starts[:, position] = np.where(last + sizes[texts, last] > position, last, position)
        size = np.take_along_axis(sizes, starts, 1)
        return Segmentation(np.arange(length) - starts, size, spans[texts[:, None], starts, size - 1], best[:, 0])


@dataclass(frozen=True)
class Segmentation:
    """[text, position]: the word that each character is in, as its offset in it, its size and its row of `Words`."""

    offset: Array
    size: Array
    row: Array
    score: Array
    """[text]: twice the log-probability of its words."""

    @property
    def place(self) -> Array:
        """Which character of how long a word."""
        return np.asarray(self.size * 8 + self.offset)

    @property
    def number(self) -> Array:
        return np.asarray(self.offset == 0).cumsum(-1)

    @property
    def remaining(self) -> Array:
        return np.asarray(self.number[:, -1:] - self.number)


def pair_keys(fulls: Array, shorts: Array) -> Array:
    return short_keys(mixed(text_keys(fulls), text_keys(shorts)))
