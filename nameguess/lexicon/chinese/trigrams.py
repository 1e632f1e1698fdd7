"""A back-off trigram model that scores whole arrays of tokens at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.terms import places_in
from nameguess.lexicon.ngrams import END, NUMBER, START, UNKNOWN, context_key

Ids = NDArray[np.intp]
Scores = NDArray[np.float32]


class Trigrams:
    """A row holds the tokens seen after one context, in order. The last row is empty, for contexts never seen."""

    def __init__(self, tokens: Sequence[str], arrays: Mapping[str, NDArray[Any]]) -> None:
        self.tokens, self.ids = tokens, {token: i for i, token in enumerate(tokens)}
        self.start, self.end = self.ids[START], self.ids[END]
        self.unigrams: Scores = arrays["unigrams"].astype(np.float32)
        self._contexts = np.append(np.cumsum(arrays["context_gaps"]), np.iinfo(np.int64).max)
        self._lengths = np.append(arrays["row_lengths"], 0).astype(np.intp)
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._backoffs = np.append(arrays["backoffs"], 0).astype(np.float32)
        self._followers, self._scores = arrays["followers"], arrays["follower_scores"].astype(np.float32)
        self._entries = np.repeat(np.arange(len(self._lengths)) * len(tokens), self._lengths) + self._followers
        every = np.arange(len(tokens))
        self.openings = self.each(0 * every + self.start, 0 * every + self.start, every)
        """For each token, the log-probability that a name starts with it."""
        self.endings = self.each(0 * every + self.end, every, 0 * every + self.end)
        """And that a name ends after it, whatever came before."""

    def id(self, word: str) -> int:
        return self.ids[word if word in self.ids else NUMBER if word[0].isdigit() else UNKNOWN]

    def after(self, second_last: Ids, last: Ids, tokens: Ids) -> Scores:
        """[context, token]: the log-probability of each token after each context."""
        if len(last) == 1 and last[0] == self.start:
            return self.openings[None, tokens]
        places, numbers = np.zeros(len(self.tokens), np.int16), np.arange(1, len(tokens) + 1)
        places[tokens] = numbers
        scores = self.unigrams[None, tokens].repeat(len(last), axis=0)
        for rows in self._rows(second_last, last):
            scores += self._backoffs[rows, None]
            lengths = self._lengths[rows]
            seen = spans(self._starts[rows], lengths)
            columns = places.take(self._followers.take(seen))
            asked = (columns > 0).nonzero()[0]
            scores[lengths.cumsum().searchsorted(asked, "right"), columns[asked] - 1] = self._scores[seen[asked]]
        repeated = (places[tokens] != numbers).nonzero()[0]
        scores[:, repeated] = scores[:, places[tokens[repeated]] - 1]
        return scores

    def each(self, second_last: Ids, last: Ids, tokens: Ids) -> Scores:
        """The log-probability of each token after its own context."""
        scores = self.unigrams[tokens]
        for rows in self._rows(second_last, last):
            wanted = rows * len(self.tokens) + tokens
            found = places_in(self._entries, wanted)
            scores = np.where(self._entries[found] == wanted, self._scores[found], scores + self._backoffs[rows])
        return scores

    def of_names(self, names: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        """The log-probability of each whole name."""
        ids = {word: self.id(word) for word in {START, END}.union(*names)}
        flat = np.array([ids[word] for name in names for word in (START, START, *name, END)], np.intp)
        at = np.flatnonzero(flat != self.start)
        owners = np.arange(len(names)).repeat([len(name) + 1 for name in names])
        return np.bincount(owners, self.each(flat[at - 2], flat[at - 1], flat[at])).astype(np.float64)

    def _rows(self, second_last: Ids, last: Ids) -> Ids:
        """Those of the bigrams, and those of the trigrams."""
        keys = np.array([last, context_key([second_last, last])])  # type: ignore[list-item]
        rows = self._contexts.searchsorted(keys)
        return np.where(self._contexts[rows] == keys, rows, len(self._contexts) - 1)


def spans(starts: Ids, lengths: Ids) -> Ids:
    """The ranges from each start, one after another."""
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return np.asarray(shifts + np.arange(len(shifts)))
