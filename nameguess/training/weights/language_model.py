"""Fit the weights that go with a language model: the judge's, and AutoBeam's prior and calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nameguess.decoding.confidence import Written, signals
from nameguess.decoding.decoder import Decoder
from nameguess.decoding.prior import LexiconPrior, prior_features
from nameguess.evaluation.labelled import LabelledTable
from nameguess.evaluation.metrics import exact_match
from nameguess.expansion.judge import Judge
from nameguess.expansion.ranked import RankedEngine
from nameguess.models.folder import ModelFolder
from nameguess.models.local import LocalModel
from nameguess.ranking.weights import Scorer
from nameguess.training.weights.listwise import Choices, fit
from nameguess.training.weights.trials import Trial

JUDGED_COLUMNS, DECODED_COLUMNS = 400, 150
"""Of each set."""


def fit_language_model(folder: ModelFolder, sets: Sequence[Sequence[LabelledTable]]) -> dict[str, Scorer]:
    """A judge is fitted with the folder's adapter and without any, for the other models that `--model` may name."""
    ranker = RankedEngine(folder).ranker("english")
    judges = {judge.prompt: judge for judge in map(Judge, [replace(ModelFolder(), base=folder.base), folder])}
    rankings = [ranker.rank([each.table for each in tables]) for tables in sets]
    scorers = {}
    for prompt, judge in judges.items():
        choices = []
        for tables, ranking in zip(sets, rankings, strict=True):
            trial = Trial("", "", ranking.candidates, _thinned(tables, JUDGED_COLUMNS), 1.0)
            choices.append(trial.choices({"judge": [*judge.features(ranking, trial.counted)]}))
        fitted = fit(choices, decay=0.0)
        # On the ranker's own scale, so that its calibration still holds.
        scale = max(fitted.direct[fitted.names.index("ranker")], 0.1)
        scorers[prompt] = replace(fitted, direct=np.where(np.array(fitted.names) == "ranker", 1, fitted.direct / scale))

    ngrams, decoded = ranker.language.ngrams, [*_decoded(Decoder(LocalModel(folder)), sets)]
    choices = [
        Choices(prior_features(ngrams, name, written), np.zeros(len(written)), _right(written, label))
        for name, written, label in decoded
    ]
    if not choices:
        return scorers
    prior = LexiconPrior(ngrams, by_lexicon := fit(choices, decay=0.0))
    reordered = [(prior.reorder(name, written), label) for name, written, label in decoded]
    outcomes = [Choices.binary(signals(written), _right(written[:1], label)) for written, label in reordered]
    return scorers | {"prior": by_lexicon, "confidence": fit(outcomes, decay=0.0)}


def _thinned(tables: Sequence[LabelledTable], most: int) -> list[str | None]:
    """For each column its label, of which about `most` are left, in whole tables."""
    step = 1 + sum(label is not None for each in tables for label in each.labels) // most
    return [None if i % step else label for i, each in enumerate(tables) for label in each.labels]


def _decoded(decoder: Decoder, sets: Sequence[Sequence[LabelledTable]]) -> Iterator[tuple[str, list[Written], str]]:
    for tables in sets:
        labels = iter(_thinned(tables, DECODED_COLUMNS))
        wanted = [{i: label for i in range(len(each.labels)) if (label := next(labels))} for each in tables]
        for each, asked, found in zip(tables, wanted, decoder.propose((t.table for t in tables), wanted), strict=True):
            yield from ((each.table.names[i], written, asked[i]) for i, written in found.items() if written)


def _right(written: Sequence[Written], label: str) -> np.ndarray:
    return np.array([exact_match(each.label, label) for each in written])
