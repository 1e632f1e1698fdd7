"""The paper's tagger: CRFsuite learns the BIEP tags, and a k-best Viterbi search reads them back as candidates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nameguess.abbreviation.model.hashing import BITS, Array, rounded

TAGS = "BIEP"
_B, _I, _E, _P = range(4)


def biep(kept: Sequence[bool]) -> str:
    """P for a kept character; B, I and E for the beginning, inside and end of a skipped run. A run of one is B."""
    before, after = [True, *kept[:-1]], [*kept[1:], True]
    return "".join("P" if k else "B" if b else "E" if a else "I" for k, b, a in zip(kept, before, after, strict=True))


# Each choice of characters has just one tagging: the one that `biep` gives.
_BEFORE = {_B: [_P], _I: [_B, _I], _E: [_B, _I], _P: [_P, _B, _E]}
_FIRST, _LAST = np.array([0, -np.inf, -np.inf, 0]), np.array([0, -np.inf, 0, 0])


@dataclass(frozen=True)
class Crf:
    weights: Array
    """For each hashed attribute, a weight for each tag."""
    transitions: Array

    @classmethod
    def train(cls, examples: Iterable[tuple[Array, Sequence[bool]]], l2: float, iterations: int) -> "Crf":
        """An example is the attributes of a phrase's characters, and which of them are kept."""
        import pycrfsuite

        trainer = pycrfsuite.Trainer(
            params={"c2": l2, "max_iterations": iterations, "feature.possible_states": True}, verbose=False
        )
        for attributes, kept in examples:
            trainer.append([list(map(str, row)) for row in attributes.tolist()], list(biep(kept)))
        with TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder, "crf")))
            with pycrfsuite.Tagger().open(path) as tagger:
                learned = tagger.info()
        crf = cls(np.zeros((1 << BITS, 4), np.float16), np.zeros((4, 4), np.float16))
        for (attribute, tag), weight in learned.state_features.items():
            crf.weights[int(attribute), TAGS.index(tag)] = weight
        for (before, tag), weight in learned.transitions.items():
            crf.transitions[TAGS.index(before), TAGS.index(tag)] = weight
        return cls(rounded(crf.weights), crf.transitions)

    def best(self, attributes: Array, count: int) -> tuple[Array, Array]:
        """The likeliest choices of characters, as bit masks, and their log-probabilities (-inf where they run out)."""
        emitted = self.weights[attributes].sum(2, dtype=np.float64)
        scores = np.full((len(emitted), 4, count), -np.inf)
        scores[:, :, 0] = total = emitted[:, 0] + _FIRST
        masks = np.zeros(scores.shape, np.int64)
        masks[:, _P] = 1
        for position in range(1, emitted.shape[1]):
            old_scores, old_masks, old_total = scores.copy(), masks.copy(), total.copy()
            for tag, before in _BEFORE.items():
                step = self.transitions[before, tag] + emitted[:, position, tag, None]
                kept = (tag == _P) << position
                ways = _top(old_masks[:, before] | kept, old_scores[:, before] + step[..., None], count)
                masks[:, tag], scores[:, tag] = ways
                total[:, tag] = np.logaddexp.reduce(old_total[:, before] + step, axis=1)
        normaliser = np.logaddexp.reduce(total + _LAST, axis=1)
        return _top(masks, scores + _LAST[:, None] - normaliser[:, None, None], count)


def _top(masks: Array, scores: Array, count: int) -> tuple[Array, Array]:
    masks, scores = masks.reshape(len(masks), -1), scores.reshape(len(masks), -1)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(masks, order, 1), np.take_along_axis(scores, order, 1)
