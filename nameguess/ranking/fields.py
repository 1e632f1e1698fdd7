"""Fields of knowledge: how each of many systems and subjects names its columns, kept apart from the others.

fields.json       each field's key, title, keywords and size
buckets.npy       [the high bits of a term]: where its postings start. Files are mapped, not read whole
terms.npy         [posting]: the low bits of its term, in the order of the terms
postings.npy      [posting]: the field's number times 64, plus the code of the term's count there
readings.marisa   "field letters phrase", with tabs: each field's short forms and, after a ^, its stock names
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import marisa_trie
import numpy as np

from nameguess.ranking.arrays import Array, owners, ranges
from nameguess.ranking.loading import part_loader

LIST, READINGS, ARRAYS = "fields.json", "readings.marisa", ("buckets.npy", "terms.npy", "postings.npy")
LOW_BITS = 14
COUNTS = np.maximum(np.arange(64), 1.17 ** np.arange(64)).astype(np.float32)
"""[code]: a count. Small ones are exact."""
CORPUS = 0
"""The field that is none: it counts whole headers of the corpus, and is never recognised."""
MOST_FIELDS = 1024


class Field(NamedTuple):
    key: str
    title: str
    keywords: str
    size: int
    """The number of its names."""


class Postings(NamedTuple):
    asked: Array
    """[posting]: the index of its term among those that were asked for."""
    field: Array
    amount: Array


class Fields:
    def __init__(self, folder: Path) -> None:
        self.all = [Field(*field) for field in json.loads((folder / LIST).read_text("utf-8"))]
        self.sizes = np.array([field.size for field in self.all], np.float32)
        self._buckets, self._terms, self._postings = (np.asarray(np.load(folder / f, mmap_mode="r")) for f in ARRAYS)
        self._readings = marisa_trie.Trie().mmap(str(folder / READINGS))
        self.short_forms = lru_cache(maxsize=32)(self._short_forms)

    def postings(self, terms: Array, hidden: Array) -> Postings:
        """Of distinct terms, in the fields that are not `hidden`."""
        asked, places = self._found(terms)
        found = self._postings[places].astype(np.int64)
        shown = ~hidden[found >> 6]
        return Postings(asked[shown], found[shown] >> 6, COUNTS[found[shown] & 63])

    def has(self, terms: Array) -> Array:
        """Whether any field has each term."""
        return np.asarray(np.bincount(self._found(terms)[0], minlength=len(terms)) > 0)

    def weighted(self, weights: Array) -> tuple[Array, Array]:
        """All the terms of the fields that have a weight, with their weighted counts."""
        places = np.flatnonzero((weights > 0).repeat(64).take(self._postings))
        found = self._postings[places]
        bucket = self._buckets.searchsorted(places.astype(np.uint32), "right") - 1
        return bucket << LOW_BITS | self._terms[places], weights[found >> 6] * COUNTS[found & 63]

    def stock_labels(self, field: int, letters: str) -> Iterator[str]:
        return (key.rpartition("\t")[2] for key in self._readings.iterkeys(f"{field}^\t{letters}\t"))

    def likeness(self, context: str) -> Array:
        """[field]: from 0 to 1, how well its title and keywords match a few words about a schema."""
        said = _words(context)
        known = [_words(f"{field.key} {field.title} {field.keywords}") & said for field in self.all] if said else []
        rarity = {word: np.log(len(known) / sum(word in each for each in known)) for word in set().union(*known)}
        scores = np.array([sum(map(rarity.__getitem__, each)) for each in known] or [0] * len(self.all), np.float32)
        return np.asarray((scores / max(scores.max(), 4.0)) ** 2)

    def _found(self, terms: Array) -> tuple[Array, Array]:
        """For each posting of these terms: the index of its term, and its own."""
        start, end = (self._buckets[(terms >> LOW_BITS) + side].astype(np.int64) for side in (0, 1))
        places, low = ranges(start, end - start), (terms % (1 << LOW_BITS)).astype(np.uint16)
        same = np.flatnonzero(self._terms.take(places) == low.repeat(end - start))
        return owners(end - start)[same], places[same]

    def _short_forms(self, field: int) -> dict[str, list[str]]:
        forms = defaultdict(list)
        for key in self._readings.iterkeys(f"{field}\t"):
            _, letters, phrase = key.split("\t")
            forms[letters].append(phrase)
        return forms


def save_postings(folder: Path, terms: Array, postings: Array) -> None:
    order = terms.argsort(kind="stable")
    buckets = terms[order].searchsorted(np.arange(0, 2**32 + 1, 1 << LOW_BITS)).astype(np.uint32)
    low = (terms[order] % (1 << LOW_BITS)).astype(np.uint16)
    arrays: list[Array] = [buckets, low, postings[order].astype(np.uint16)]
    for name, array in zip(ARRAYS, arrays, strict=True):
        np.save(folder / name, array)


def reading_keys(field: int, short_forms: Iterable[tuple[str, str]], stock: Iterable[tuple[str, str]]) -> Iterator[str]:
    yield from (f"{field}\t{letters}\t{phrase}" for letters, phrase in short_forms)
    yield from (f"{field}^\t{letters}\t{phrase}" for letters, phrase in stock)


def _words(text: str) -> set[str]:
    """The first five letters of each word stand for all its forms. Chinese is matched by pairs of characters."""
    return {word[:5].rstrip("s") for word in re.findall("[a-z0-9]+", text.lower())} | {
        *re.findall("(?=([\u3400-\u9fff]{2}))", text)
    }


load_fields = part_loader(Fields, LIST, "the fields of knowledge")
