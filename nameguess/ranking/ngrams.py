"""P(token | the two before it) in readable column names: a back-off trigram model that scores whole arrays."""

from collections.abc import Mapping, Sequence

import numpy as np

from nameguess.ranking.arrays import Array, Tally, owners, ranks

START, END, NUMBER, UNKNOWN = "<s>", "</s>", "<n>", "<?>"


class NGrams:
    """A row holds the tokens seen after one context, of one token or two. The last row is for contexts never seen."""

    def __init__(self, tokens: Sequence[str], arrays: Mapping[str, Array]) -> None:
        self.tokens, self.ids = tokens, dict(zip(tokens, range(len(tokens)), strict=True))
        self.start, self.end, self.unknown = self.ids[START], self.ids[END], self.ids[UNKNOWN]
        self.unigrams: Array = arrays["unigrams"].astype(np.float32)
        """[token]: its log-probability."""
        contexts = arrays["context_gaps"].cumsum()
        self._rows = Tally(contexts, np.arange(-len(contexts), 0) - 1, are_distinct=True)
        self._backoffs = np.append(arrays["backoffs"], 0).astype(np.float32)
        entries = owners(arrays["row_lengths"]) * len(tokens) + arrays["followers"]
        self._seen = Tally(entries, arrays["follower_scores"].astype(np.float32).clip(max=-1e-3), are_distinct=True)

    def id(self, word: str) -> int:
        return self.ids.get(word, self.ids[NUMBER] if word[0].isdigit() else self.unknown)

    def rows(self, second_last: Array, last: Array) -> Array:
        """[2, context]: the row of its last token, and that of both."""
        keys = np.concatenate([last, context_key(second_last, last)])
        found = self._rows[keys].astype(np.int64).reshape(2, -1)
        return np.asarray(found + len(self._backoffs) - (found == 0))

    def following(self, rows: Array, contexts: Array, tokens: Array) -> Array:
        """The log-probability of each token after its context, which is a column of `rows`."""
        backoffs, keys = self._backoffs[rows], rows * len(self.tokens)
        scores = self.unigrams[tokens] + backoffs.sum(0)[contexts]
        bigrams = self._seen[keys[0][contexts] + tokens]
        seen = np.flatnonzero(bigrams)
        trigrams = self._seen[keys[1][contexts[seen]] + tokens[seen]]
        scores[seen] = np.where(trigrams < 0, trigrams, bigrams[seen] + backoffs[1][contexts[seen]])
        return np.asarray(scores)

    def after(self, second_last: Array, last: Array, tokens: Array) -> Array:
        return self.following(self.rows(second_last, last), np.arange(len(tokens)), tokens)

    def in_sequence(self, sequence_of_token: Array, tokens: Array, opening: int) -> Array:
        """The log-probability of each token after those before it in its sequence, which follows `opening`."""
        place = ranks(sequence_of_token)
        second_last, last = (np.where(place < back, opening, np.roll(tokens, back)) for back in (2, 1))
        return self.after(second_last, last, tokens)


def context_key(second_last: Array, last: Array) -> Array:
    """That of a lone token is its id."""
    return np.asarray((second_last + 1) << 20 | last)
