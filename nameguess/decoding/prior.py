"""A small model has read few column names. The lexicon, which has read many, reorders the labels that it wrote."""

from collections.abc import Sequence

import numpy as np

from nameguess.decoding.confidence import Written
from nameguess.english.alignment import best_links
from nameguess.ranking.arrays import Array, integers, owners, sizes
from nameguess.ranking.ngrams import END, NGrams
from nameguess.ranking.weights import Scorer
from nameguess.rules.splitting import words


class LexiconPrior:
    def __init__(self, ngrams: NGrams, scorer: Scorer) -> None:
        self._ngrams, self._scorer = ngrams, scorer

    def reorder(self, name: str, written: Sequence[Written]) -> list[Written]:
        """The labels share out the same total probability anew."""
        if len(written) < 2 or not all(each.label.isascii() for each in written):
            return list(written)
        scores = self._scorer(prior_features(self._ngrams, name, written))
        scores += np.logaddexp.reduce([each.logprob for each in written]) - np.logaddexp.reduce(scores)
        return sorted(map(Written, (each.label for each in written), scores.tolist()), key=lambda each: -each.logprob)


def prior_features(ngrams: NGrams, name: str, written: Sequence[Written]) -> dict[str, Array]:
    labels = [words(each.label) for each in written]
    label, tokens = owners(sizes(labels) + 1), integers(ngrams.id(word) for each in labels for word in (*each, END))
    return {
        "model": np.array([each.logprob for each in written]),
        "fluency": np.bincount(label, ngrams.in_sequence(label, tokens, ngrams.start)),
        "shortening": np.array([best_links(words(name), each)[0] for each in labels]),
        "words": sizes(labels),
    }
