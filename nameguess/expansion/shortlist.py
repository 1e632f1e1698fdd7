"""A column's best candidates, and how sure the first of them is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nameguess.expansion.candidates import Candidates, Features, Floats, combined, numbering
from nameguess.expansion.fusion import Fusion
from nameguess.expansion.proposals import Proposal
from nameguess.lexicon.lattice import Path

AGREEMENT = 1.0
"""A name that repeats gets another label than its usual one only where the context speaks this much for that."""
SIGNALS = ["unknown", "rare", "shortened", "acronym", "clipped", "nearby", "taught", "initials", "usual", "unusual"]
SIGNALS += ["readable", "unchanged", "unchanged among readable", "guesses among readable", "fit"]
"""The features that also say whether the right label is likely to be among the candidates at all."""


class Candidate(NamedTuple):
    path: Path
    score: float
    signals: Floats
    opinion: float = 0.0
    """A language model's log-probability, if one was asked."""


@dataclass(slots=True)
class Shortlist:
    proposal: Proposal
    candidates: list[Candidate]
    """Best first."""

    def rescored(self, fusion: Fusion, features: Sequence[Mapping[str, float]]) -> "Shortlist":
        """By the judge's features of each candidate."""
        pairs = zip(self.candidates, features, strict=True)
        rescored = (c._replace(score=fusion.score(own), opinion=own["model"]) for c, own in pairs)
        return Shortlist(self.proposal, sorted(rescored, key=lambda c: -c.score))

    def distinct(self, lemma: Callable[[str], str]) -> list[tuple[Candidate, float]]:
        """The candidates with their shares of the belief, best first. Mere inflections of one count as that one."""
        odds = [exp(candidate.score - self.candidates[0].score) for candidate in self.candidates]
        total = sum(odds)
        merged: dict[tuple[str, ...], tuple[Candidate, float]] = {}
        for candidate, part in zip(self.candidates, odds, strict=True):
            key = tuple(map(lemma, candidate.path.words))
            first, share = merged.get(key, (candidate, 0.0))
            merged[key] = first, share + part / total
        return sorted(merged.values(), key=lambda pair: -pair[1])


def signals(candidate: Candidate, share: float) -> dict[str, float]:
    """What the calibration reads."""
    own = dict(zip(SIGNALS, candidate.signals.tolist(), strict=True))
    judged = {"judged": float(candidate.opinion < 0), "surprise": log(1 - candidate.opinion)}
    return own | judged | {"bias": 1.0, "share": log(share), "clear": share**3, "lead": -log(1.005 - share)}


def shortlists(candidates: Candidates, features: Features, scores: Floats, length: int) -> list[list[Shortlist]]:
    """By table and column."""
    scores = scores + AGREEMENT * _usual(candidates, scores)
    order = np.lexsort((-scores, candidates.column_of_path)).tolist()
    rows, numbers = np.stack([features[name] for name in SIGNALS], axis=1), scores.tolist()
    starts = iter(candidates.first_paths.tolist())
    tables: list[list[Shortlist]] = []
    for table in candidates.tables:
        tables.append([])
        for column, start in zip(table.columns, starts, strict=False):
            best = order[start : start + min(len(column.paths), length)]
            tables[-1].append(Shortlist(column, [Candidate(candidates.paths[i], numbers[i], rows[i]) for i in best]))
    return tables


def _usual(c: Candidates, scores: Floats) -> NDArray[np.bool_]:
    """For each name that repeats, the paths with the label that its columns believe in most, all together."""
    names, labels = numbering(), numbering()
    name = np.array([names[column.pieces] for column in c.columns])
    name, repeats = name[c.column_of_path], (np.bincount(name)[name] > 1)[c.column_of_path]
    label = np.zeros(len(c.paths), np.intp)
    label[repeats] = [labels[c.paths[i].words] for i in np.flatnonzero(repeats).tolist()]
    both = combined(name, label)
    belief, most = np.bincount(both, c.softmax(scores))[both], np.zeros(len(names))
    np.maximum.at(most, name, belief)
    return np.asarray(repeats & (belief == most[name]))
