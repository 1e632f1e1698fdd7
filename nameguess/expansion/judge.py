"""Score: a language model's opinion of the candidates between which the lattice cannot decide."""

from collections.abc import Iterator, Sequence
from itertools import tee
from math import log

from nameguess.expansion.fusion import Fusion
from nameguess.expansion.shortlist import Shortlist
from nameguess.lexicon.reading import Kind
from nameguess.models.folder import ModelFolder
from nameguess.models.prompts import answer, listing_windows, scoring_windows
from nameguess.models.scoring import Question, Scorer
from nameguess.schema.table import Table

CONTENDERS = 5
MARGIN = log(25)
"""Only candidates this close to the best are worth the model's time."""

_HINTS = (Kind.ACRONYM, Kind.NEARBY, Kind.TAUGHT)

Opinions = dict[int, list[float]]
"""By column position, the model's scores of the first few candidates."""


class ModelJudge:
    def __init__(self, folder: ModelFolder, fusion: Fusion) -> None:
        self.fusion = fusion
        self._scorer, self._tuned = Scorer(folder), prompt_of(folder) == "scoring"

    def rescore(self, tables: Sequence[Table], lists: Sequence[list[Shortlist]]) -> Iterator[list[Shortlist]]:
        for table, opinions in zip(lists, self.opinions(tables, lists), strict=True):
            yield [
                shortlist.rescored(self.fusion, features(shortlist, opinions.get(position, [])))
                for position, shortlist in enumerate(table)
            ]

    def opinions(self, tables: Sequence[Table], lists: Sequence[list[Shortlist]]) -> Iterator[Opinions]:
        """Table by table, though one forward pass holds several."""
        asked, ahead = tee(map(self._questions, tables, lists))
        scores = self._scorer.score(question for table in ahead for question in table.values())
        return ({position: next(scores) for position in table} for table in asked)

    def _questions(self, table: Table, lists: list[Shortlist]) -> dict[int, Question]:
        contenders = [
            [" ".join(c.path.words) for c in s.candidates[:CONTENDERS] if c.score > s.candidates[0].score - MARGIN]
            for s in lists
        ]
        settled = {position: labels[0] for position, labels in enumerate(contenders) if len(labels) == 1}
        return {
            position: (window.context, question, [*map(answer, contenders[position])])
            for window in (scoring_windows(table) if self._tuned else listing_windows(table, settled))
            for position, question in window.questions.items()
            if position not in settled
        }


def prompt_of(folder: ModelFolder) -> str:
    return "scoring" if "scoring" in folder.prompts else "listing"


def features(shortlist: Shortlist, opinion: list[float]) -> list[dict[str, float]]:
    """Of each candidate. One that the model was not asked about gets the lowest of its scores."""
    scores = opinion + [min(opinion, default=0.0)] * (len(shortlist.candidates) - len(opinion))
    # The model knows nothing of the glossary and few acronyms, so it counts for less where they are in play.
    hinted = [sum(len(r.words) for r in c.path.readings if r.kind in _HINTS) for c in shortlist.candidates]
    return [
        {
            "lexicon": candidate.score,
            "model": score,
            "model beside hints": score * any(hinted[: len(opinion)]),
            "hinted words": hinted[rank],
            "lattice": candidate.path.score,
            "channel": sum(reading.channel for reading in candidate.path.readings),
            "words": len(candidate.path.words),
            "not asked": rank >= max(len(opinion), 1),
        }
        for rank, (candidate, score) in enumerate(zip(shortlist.candidates, scores, strict=True))
    ]
