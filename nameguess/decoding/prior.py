"""A small model has read few column names. The lexicon, which has read many, reorders the labels that it wrote."""

from collections.abc import Sequence

import numpy as np

from nameguess.decoding.confidence import Written
from nameguess.lexicon.alignment import Aligner
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.ngrams import END, START
from nameguess.rules.splitting import words

WEIGHTS = (0.43, 0.19, 0.29, 0.91)
"""Of the model, the n-grams, the shortening and the number of words. Fitted on a sample of the `city` set."""


class LexiconPrior:
    def __init__(self, lexicon: Lexicon) -> None:
        self._ngrams, self._aligner = lexicon.ngrams, Aligner(lexicon.shortening)

    def reorder(self, name: str, written: Sequence[Written]) -> list[Written]:
        """The labels share out the same total probability anew."""
        if len(written) < 2 or not all(each.label.isascii() for each in written):
            return list(written)
        scores = [float(np.dot(WEIGHTS, self.features(name, each))) for each in written]
        shift = float(np.logaddexp.reduce([each.logprob for each in written]) - np.logaddexp.reduce(scores))
        reordered = (Written(each.label, score + shift) for each, score in zip(written, scores, strict=True))
        return sorted(reordered, key=lambda each: -each.logprob)

    def features(self, name: str, written: Written) -> tuple[float, ...]:
        label = words(written.label)
        tokens = [START, START, *map(self._ngrams.token, label), END]
        fluency = sum(map(self._ngrams.log_probability, tokens, tokens[1:], tokens[2:]))
        return written.logprob, fluency, self._aligner.score(words(name), label), len(label)
