"""The CRF's best abbreviations of a batch of phrases."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from nameguess.abbreviation.model.crf import Crf
from nameguess.abbreviation.model.hashing import Array, text_keys
from nameguess.abbreviation.model.phrases import Phrases


@dataclass(frozen=True)
class Candidates:
    """One row for each candidate: those of the first phrase, best first, then those of the second."""

    phrase: Array
    rank: Array
    kept: Array
    """Which of the phrase's characters it keeps."""
    characters: Array
    """Those characters, padded with zeros."""
    log_probability: Array

    @classmethod
    def propose(cls, crf: Crf, phrases: Phrases, attributes: Array, count: int) -> "Candidates":
        """Choices that spell the same string are one candidate. It has two characters or more, and drops one."""
        masks, scores = crf.best(attributes, min(count + 16, 2**phrases.length))
        kept = (masks[..., None] >> np.arange(phrases.length) & 1).astype(bool)
        keys, sizes = text_keys(phrases.characters[:, None] * kept), kept.sum(2)
        same = keys[:, :, None] == keys[:, None, :]
        chances = (same * np.exp(scores)[:, None]).sum(2)
        fit = (sizes >= min(2, phrases.length - 1)) & (sizes < phrases.length)
        chances *= fit & ~np.tril(same, -1).any(2)
        order = np.argsort(-chances, axis=1, kind="stable")[:, :count]
        phrase, rank = np.nonzero(np.take_along_axis(chances, order, 1))
        chosen = phrase, order[phrase, rank]
        packing = np.argsort(~kept[chosen], axis=1, kind="stable")[:, : sizes[chosen].max()]
        characters = np.take_along_axis(phrases.characters[phrase] * kept[chosen], packing, 1)
        return cls(phrase, rank, kept[chosen], characters.astype(np.int32), np.log(chances[chosen]))

    def table(self, values: Array, filler: float = 0) -> Array:
        """[phrase, rank]: each candidate's values."""
        table = np.full((self.phrase[-1] + 1, self.rank.max() + 1, *values.shape[1:]), filler, values.dtype)
        table[self.phrase, self.rank] = values
        return table

    def texts(self, phrases: Phrases) -> list[list[str]]:
        """Each phrase's candidates, in the characters that it was written in."""
        texts: list[list[str]] = [[] for _ in phrases.texts]
        for phrase, kept in zip(self.phrase.tolist(), self.kept.tolist(), strict=True):
            texts[phrase].append("".join(compress(phrases.units[phrase], kept)))
        return texts
