"""P(word | the two before it) in readable column names."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

START, END, NUMBER, UNKNOWN = "<s>", "</s>", "<n>", "<?>"

Row = tuple[dict[str, float], float]
"""The log-probabilities of the words seen after a context, and the log of the weight left for all others."""

_UNSEEN: Row = ({}, 0.0)


class NGrams:
    """A back-off trigram model. Its rows stay in arrays until they are asked for, so that it loads at once."""

    def __init__(self, tokens: Sequence[str], arrays: Mapping[str, NDArray[Any]]) -> None:
        self.unigrams: dict[str, float] = dict(zip(tokens, arrays["unigrams"].tolist(), strict=True))
        self._tokens = np.array(tokens, dtype=object)
        self.ids = {token: i for i, token in enumerate(tokens)}
        self._rows = {key: i for i, key in enumerate(arrays["contexts"].tolist())}
        self._starts = [0, *np.cumsum(arrays["row_lengths"]).tolist()]
        self._backoffs = arrays["backoffs"].tolist()
        self._followers, self._scores = arrays["followers"], arrays["follower_scores"]
        self.row = lru_cache(maxsize=2**17)(self._row)

    def log_probability(self, second_last: str, last: str, token: str) -> float:
        trigrams, to_bigrams = self.row(second_last, last)
        bigrams, to_unigrams = self.row(last)
        return trigrams.get(token) or to_bigrams + (bigrams.get(token) or to_unigrams + self.unigrams[token])

    def token(self, word: str) -> str:
        return word if word in self.unigrams else NUMBER if word[0].isdigit() else UNKNOWN

    def _row(self, *context: str) -> Row:
        row = self._rows.get(context_key([self.ids[token] for token in context]))
        if row is None:
            return _UNSEEN
        span = slice(self._starts[row], self._starts[row + 1])
        followers = zip(self._tokens[self._followers[span]].tolist(), self._scores[span].tolist(), strict=True)
        return dict(followers), self._backoffs[row]


def context_key(ids: Sequence[int]) -> int:
    return ids[0] if len(ids) == 1 else (ids[0] + 1) << 20 | ids[1]
