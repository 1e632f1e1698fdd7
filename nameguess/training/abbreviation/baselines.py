"""The paper's systems: the CRF alone, the product of the factors, and the RBF SVM."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from nameguess.abbreviation.folder import shipped_words
from nameguess.abbreviation.model.candidates import Candidates
from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.model.model import SHORTLIST, Ranking
from nameguess.abbreviation.model.phrases import Phrases, batches
from nameguess.abbreviation.search.factors import FACTORS, Observer
from nameguess.training.abbreviation.pairs import Pair, split
from nameguess.training.abbreviation.train import train_crf

CRF, PRODUCT, SVM = "CRF alone", "Product of factors", "SVM"
FACTOR_GROUPS = {"+".join(map(str, group)): group for group in [(1, 2), (3, 4), (5, 6), (7,), (8,), (9,), (10,), (11,)]}
"""As the paper adds them to the CRF's probability, one group at a time."""

_L2, _ITERATIONS, _FOLDS = 0.5, 40, 4


class Case(NamedTuple):
    pair: Pair
    shorts: list[str]
    rows: Array
    """For each candidate, the CRF's probability and then the factors."""

    @property
    def has_evidence(self) -> bool:
        return bool(self.rows[:, 1:].any())

    def by(self, scores: Array) -> list[str]:
        return Ranking.of(self.shorts, scores).shorts


def baselines(
    known: list[Pair], tests: list[Pair], observer: Observer | None, patterns: Sequence[str], by_factor: bool
) -> Iterator[tuple[str, list[list[str]]]]:
    """Each system's name, and its ten best for each test. With nothing to search there is only the CRF."""
    cases = _cases(known, tests, observer, patterns)
    yield CRF, [case.shorts for case in cases]
    if observer:
        yield PRODUCT, [case.by(case.rows[:, 0] * (case.rows[:, 1:] + 1).prod(1)) for case in cases]
        folds = (split([pair for pair in known if pair.short], _FOLDS, fold) for fold in range(_FOLDS))
        training = [case for fold in folds for case in _cases(*fold, observer, patterns) if case.has_evidence]
        yield SVM, _by_svm(training, cases, range(1, FACTORS + 1))
        for name, group in FACTOR_GROUPS.items() if by_factor else ():
            yield name, _by_svm(training, cases, group)


def _cases(known: list[Pair], tests: list[Pair], observer: Observer | None, patterns: Sequence[str]) -> list[Case]:
    crf, cases = train_crf(known, Phrases.paper_attributes, _L2, _ITERATIONS), {}
    for places, phrases in batches([pair.full for pair in tests], shipped_words()):
        candidates = Candidates.propose(crf, phrases, phrases.paper_attributes(), SHORTLIST)
        chances = candidates.table(np.exp(candidates.log_probability))
        for place, shorts, chance in zip(places, candidates.texts(phrases), chances, strict=True):
            full = tests[place].full
            factors = observer.factors(full, shorts, patterns) if observer else np.zeros((len(shorts), FACTORS))
            cases[place] = Case(tests[place], shorts, np.column_stack([chance[: len(shorts)], factors]))
    return [cases[place] for place in range(len(tests))]


def _by_svm(training: Sequence[Case], cases: Sequence[Case], factors: Sequence[int]) -> list[list[str]]:
    """The paper's Platt probability rises with the decision value, so it ranks the same.

    A phrase with no evidence keeps the CRF's order.
    """

    def features(case: Case) -> Array:
        return np.column_stack([case.rows[:, 0], np.log1p(case.rows[:, list(factors)])])

    right = [short == case.pair.short for case in training for short in case.shorts]
    if len(set(right)) < 2:
        return [case.shorts for case in cases]
    svm = make_pipeline(MinMaxScaler(), SVC(kernel="rbf", class_weight="balanced", gamma="auto"))
    svm.fit(np.vstack(list(map(features, training))), right)
    return [case.by(svm.decision_function(features(case))) if case.has_evidence else case.shorts for case in cases]
