"""From full forms to ranked abbreviations: the CRF proposes, and the networks judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nameguess.abbreviation.model.candidates import Candidates
from nameguess.abbreviation.model.crf import Crf
from nameguess.abbreviation.model.features import Features
from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.model.network import Inputs, forward, inputs
from nameguess.abbreviation.model.phrases import Phrases, batches
from nameguess.abbreviation.model.words import Words

CANDIDATES = 32
SHORTLIST = 10


class Ranking(NamedTuple):
    """Abbreviations, best first. What their probabilities leave of 1 is the chance that none is right."""

    shorts: list[str]
    probabilities: list[float]

    @classmethod
    def of(cls, shorts: Sequence[str], probabilities: Array) -> "Ranking":
        order = np.argsort(-probabilities[: len(shorts)], kind="stable")[:SHORTLIST]
        return cls([shorts[place] for place in order.tolist()], probabilities[order].tolist())


@dataclass(frozen=True)
class Proposal:
    """A batch of phrases with their candidates, described for the rankers."""

    phrases: Phrases
    candidates: Candidates
    measures: Array
    owners: Array
    templates: Array
    traits: Array

    @classmethod
    def by(cls, crf: Crf, phrases: Phrases) -> "Proposal":
        candidates = Candidates.propose(crf, phrases, phrases.attributes(), CANDIDATES)
        features = Features(phrases, candidates)
        return cls(phrases, candidates, features.measures(), *features.traits())

    def inputs(self, trait_weights: Array) -> Inputs:
        """The traits add measures: their verdict, and how many of each template no known abbreviation has."""
        candidates, weights = self.candidates, trait_weights[self.traits]
        scores = candidates.table(np.bincount(self.owners, weights), -np.inf)
        verdict = log_softmax(scores)[candidates.phrase, candidates.rank]
        width = self.templates.max() + 1
        unseen = np.bincount(self.owners * width + self.templates, weights == 0, len(verdict) * width)
        return inputs(self.phrases, candidates, np.column_stack([self.measures, verdict, unseen.reshape(-1, width)]))


@dataclass(frozen=True)
class Model:
    words: Words
    crf: Crf
    trait_weights: Array
    networks: Sequence[dict[str, Array]]

    def rank(self, fulls: Sequence[str]) -> list[Ranking]:
        """Each full form must have at least two units."""
        rankings: dict[int, Ranking] = {}
        for places, phrases in batches(fulls, self.words):
            proposal = Proposal.by(self.crf, phrases)
            rankings |= dict(zip(places, self.rankings(proposal, proposal.inputs(self.trait_weights)), strict=True))
        return [rankings[place] for place in range(len(fulls))]

    def rankings(self, proposal: Proposal, given: Inputs) -> list[Ranking]:
        outputs = [forward(network, given) for network in self.networks]
        scores = np.mean([output.scores for output in outputs], 0, dtype=float)
        found = np.mean([output.found for output in outputs], 0, dtype=float)
        chances = np.exp(log_softmax(scores) - np.logaddexp(0, -found)[:, None])
        return list(map(Ranking.of, proposal.candidates.texts(proposal.phrases), chances))


def log_softmax(scores: Array) -> Array:
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True))
