"""A language model's opinion of the candidates between which the ranker cannot decide."""

from collections import defaultdict
from collections.abc import Iterator
from math import log

import numpy as np

from nameguess.models.folder import ModelFolder
from nameguess.models.prompts import answer, listing_windows, scoring_windows
from nameguess.models.scoring import Question, Scorer
from nameguess.ranking.arrays import Array, best_first, group_max, ranks
from nameguess.ranking.features import Feature
from nameguess.ranking.ranker import Ranking, values_of
from nameguess.ranking.readings import Kind
from nameguess.ranking.weights import OF_LANGUAGE_MODEL, load_weights

CONTENDERS = 5
MARGIN = log(25)
"""Only candidates this close to the best are worth the model's time."""


def contenders_of(ranking: Ranking) -> dict[int, list[int]]:
    """By column, in order: the paths that have a chance, the best first."""
    column, scores, contenders = ranking.candidates.column_of_path, ranking.scores, defaultdict(list)
    order = best_first(column, scores)
    for path in order[
        (ranks(column) < CONTENDERS) & (scores[order] > group_max(column, scores)[column] - MARGIN)
    ].tolist():
        contenders[column.item(path)].append(path)
    return contenders


class Judge:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder, self._scorer = folder, Scorer(folder)
        self.prompt = "scoring" if "scoring" in folder.prompts else "listing"

    def rescored(self, ranking: Ranking) -> Ranking:
        groups = {"judge": [*self.features(ranking)]}
        scorer = load_weights(self._folder.part(OF_LANGUAGE_MODEL))[self.prompt]
        return Ranking(
            ranking.candidates, ranking.groups | groups, scorer(values_of(groups)), (*ranking.scorers, scorer)
        )

    def features(self, ranking: Ranking, wanted: Array | None = None) -> Iterator[Feature]:
        """`wanted` picks the columns to ask about. A candidate that is not asked about gets the lowest opinion."""
        c, column = ranking.candidates, ranking.candidates.column_of_path
        behind, contenders = ranking.scores - group_max(column, ranking.scores)[column], contenders_of(ranking)
        doubtful = {i: paths for i, paths in contenders.items() if len(paths) > 1 and (wanted is None or wanted[i])}
        opinion, asked = np.zeros(len(column)), np.zeros(len(column), np.bool_)
        answers = self._scorer.score(self._questions(ranking, contenders, doubtful))
        for paths, scores in zip(doubtful.values(), answers, strict=True):
            opinion[paths], asked[paths] = np.subtract(scores, max(scores)), True
        opinion = np.where(asked, opinion, -group_max(column, -opinion)[column])
        hinted = np.bincount(column, asked * c.sum_links(np.isin(c.kinds, [Kind.TAUGHT, Kind.FIELD, Kind.STOCK]))) > 0
        yield Feature("ranker", "The ranker put it first.", behind)
        yield Feature("model", "The language model prefers it.", opinion)
        yield Feature("model beside hints", "So it does against a field or the glossary.", opinion * hinted[column])
        longer = (c.atom_counts - c.atom_counts[[paths[0] for paths in contenders.values()]][column]) * asked
        yield Feature("extra words", "It has more words for the model to doubt than the ranker's first.", longer)

    def _questions(
        self, ranking: Ranking, contenders: dict[int, list[int]], doubtful: dict[int, list[int]]
    ) -> Iterator[Question]:
        c, first = ranking.candidates, 0
        for table in c.tables:
            own = range(first, first := first + len(table.columns))
            settled = {i - own.start: c.text(contenders[i][0]) for i in own if len(contenders[i]) == 1}
            for window in scoring_windows(table) if self.prompt == "scoring" else listing_windows(table, settled):
                for position, question in window.questions.items():
                    if paths := doubtful.get(own[position]):
                        yield window.context, question, [answer(c.text(path)) for path in paths]
