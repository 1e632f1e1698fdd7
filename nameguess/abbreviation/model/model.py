"""From full forms to ranked abbreviations: the CRF proposes, and the networks judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nameguess.abbreviation.model.candidates import Candidates
from nameguess.abbreviation.model.crf import Crf
from nameguess.abbreviation.model.features import Features
from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.model.phrases import Phrases, batches
from nameguess.abbreviation.model.pieces import piece_measures
from nameguess.abbreviation.model.words import Words
from nameguess.ranking.weights import Scorer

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

    def rows(self, trait_weights: Array, pieces: Array, tagger: Scorer) -> Array:
        """[candidate, feature]: the measures, and what the traits, the known pieces and the tagger say."""
        candidates, characters, weights = self.candidates, self.phrases.characters, trait_weights[self.traits]
        of, kept, width = candidates.phrase, candidates.kept, self.templates.max() + 1
        unseen = np.bincount(self.owners * width + self.templates, weights == 0, len(of) * width)
        odds = tagger(named(self.phrases.letters())).reshape(characters.shape)[of]
        tagged = -np.logaddexp(0, np.where(kept, -odds, odds))
        verdicts = [
            self.beliefs(scores)[of, candidates.rank] for scores in (np.bincount(self.owners, weights), tagged.sum(1))
        ]
        columns = [
            *(self.measures, *verdicts, unseen.reshape(-1, width)),
            *(tagged.sum(1), (tagged * kept).min(1), (tagged * ~kept).min(1)),
            piece_measures(pieces, characters[of], kept, candidates.characters),
        ]
        return np.column_stack(columns).astype(np.float32)

    def overview(self, rows: Array) -> Array:
        """[phrase, feature]: the phrase, and the row of its first candidate."""
        return np.hstack([self.phrases.overview(), rows[self.candidates.rank == 0]])

    def beliefs(self, scores: Array) -> Array:
        """[phrase, rank]: the candidates' scores as log-probabilities."""
        return log_softmax(self.candidates.table(scores.astype(float), -np.inf))


@dataclass(frozen=True)
class Model:
    words: Words
    crf: Crf
    trait_weights: Array
    pieces: Array
    tagger: Scorer
    """The log-odds that a character is kept."""
    ranker: Scorer
    finder: Scorer
    """The log-odds that the phrase has an abbreviation, and that it is among the candidates."""

    def rank(self, fulls: Sequence[str]) -> list[Ranking]:
        """Each full form must have at least two units."""
        rankings: dict[int, Ranking] = {}
        for places, phrases in batches(fulls, self.words):
            proposal = Proposal.by(self.crf, phrases)
            rows = proposal.rows(self.trait_weights, self.pieces, self.tagger)
            rankings |= dict(zip(places, self.rankings(proposal, rows), strict=True))
        return [rankings[place] for place in range(len(fulls))]

    def rankings(self, proposal: Proposal, rows: Array) -> list[Ranking]:
        found = self.finder.chance(named(proposal.overview(rows)))
        chances = np.exp(proposal.beliefs(self.ranker(named(rows)))) * found[:, None]
        return list(map(Ranking.of, proposal.candidates.texts(proposal.phrases), chances))


def named(rows: Array) -> dict[str, Array]:
    """A `Scorer` knows these features by their numbers."""
    return {str(number): column for number, column in enumerate(rows.T)}


def log_softmax(scores: Array) -> Array:
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True))
