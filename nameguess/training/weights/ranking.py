"""Fit one language's two rounds of ranking and its calibration, from nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nameguess.evaluation.labelled import LabelledTable, labelled_pairs
from nameguess.evaluation.metrics import says_part_of
from nameguess.ranking.language import Language
from nameguess.ranking.ranker import Ranker, Ranking
from nameguess.ranking.verdicts import Verdicts
from nameguess.ranking.weights import Scorer
from nameguess.training.knowledge.sources import SHORT_FORMS, Source, is_spelled_out
from nameguess.training.weights.listwise import Choices, fit
from nameguess.training.weights.trials import Trial, run_trials

MOST_COLUMNS = 1200
"""Of a held-out field."""
HELD_OUT_WEIGHT = 0.4
"""What a held-out field counts for, beside a set that was chosen to fit on."""
FULL_WEIGHT_UP_TO = 600
"""A set with more labels than this counts for less per label."""


def gather_trials(
    sets: Sequence[Source], ranker: Ranker, held_out: Sequence[Source], unaware: Ranker
) -> Iterator[Trial]:
    """`unaware` has learned nothing from `held_out`, as `ranker` has not from `sets`."""
    for sources, by, weight in ((sets, ranker, 1.0), (held_out, unaware, HELD_OUT_WEIGHT)):
        for source in sources:
            tables = [each for each in source.tables if each.table.name != SHORT_FORMS]
            if by is unaware:
                tables = tables[:: 1 + sum(len(each.labels) for each in tables) // MOST_COLUMNS]
            spelled_only = by is unaware and not source.is_ours
            tables = [instructive(each, by.language, spelled_only) for each in tables]
            if pairs := labelled_pairs(tables):
                # A set whose labels describe their columns says little about how to spell names out.
                spelled = np.mean([_spells(by.language, *pair) for pair in pairs[:: len(pairs) // 200 + 1]])
                own = min(spelled + 0.2, 1) ** 2 * min(FULL_WEIGHT_UP_TO / len(pairs), 1) ** 0.5
                yield from run_trials(source.key, tables, by, weight * own)


def fit_ranking(trials: Sequence[Trial]) -> dict[str, Scorer]:
    """The second round is the mean of three small networks, which does better than one large one."""
    first = fit([trial.choices(trial.first) for trial in trials], units=24, epochs=4)
    groups = [trial.groups(first) for trial in trials]
    second = fit([*map(Trial.choices, trials, groups)], units=24, epochs=7, decay=0.5, networks=3)
    outcomes = [_outcomes(trial, trial.ranking(each, second)) for trial, each in zip(trials, groups, strict=True)]
    return {"first": first, "second": second, "confidence": fit(outcomes, units=16, decay=0.6)}


def _outcomes(trial: Trial, ranking: Ranking) -> Choices:
    """A label that spells the name out is neither right nor wrong where the set's label only adds words to it."""
    verdicts = Verdicts(ranking)
    right, kept = trial.right[verdicts.winners], trial.counted.copy()
    for column in np.flatnonzero(kept & ~right).tolist():
        kept[column] = not says_part_of(ranking.candidates.text(verdicts.winners[column]), trial.labels[column] or "")
    return Choices.binary(
        {name: values[kept] for name, values in verdicts.signals().items()}, right[kept], trial.weight
    )


def _spells(language: Language, name: str, label: str) -> bool:
    return all(phrase and (letters or len(phrase) < 4) for letters, phrase in language.align(name, label))


def instructive(labelled: LabelledTable, language: Language, spelled_only: bool) -> LabelledTable:
    """Many dictionaries describe a column instead of naming it."""

    def is_instructive(name: str, label: str) -> bool:
        return is_spelled_out(language, label) and (not spelled_only or _spells(language, name, label))

    pairs = zip(labelled.table.names, labelled.labels, strict=True)
    return replace(
        labelled, labels=tuple(text if text and is_instructive(name, text) else None for name, text in pairs)
    )
