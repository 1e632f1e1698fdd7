"""Fit the default engine's few weights, and its calibration, on labelled sets."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import cycle, permutations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from nameguess.errors import NameguessError
from nameguess.evaluation.evaluate import short_id
from nameguess.evaluation.labelled import LabelledTable, examples_of
from nameguess.evaluation.metrics import exact_match
from nameguess.expansion.engines import open_ranker
from nameguess.expansion.fusion import FUSION, Fusion, read_fusions
from nameguess.expansion.ranking import Ranker
from nameguess.expansion.shortlist import Shortlist, shortlists, signals
from nameguess.files import ASSETS, replacing
from nameguess.lexicon.breadth import THOROUGH
from nameguess.lexicon.lattice import Path
from nameguess.models.folder import ModelFolder
from nameguess.schema.table import Table

Weights = dict[str, float]

LONE_TABLES = 80
COMPLETE = 0.8
PINNED = {"against taught": -6.0}
"""A team expects its own short forms to be followed, however loosely the labelled sets' authors kept to theirs."""


@dataclass
class Choices:
    """Candidates in groups, one group a column."""

    features: Mapping[str, NDArray[np.float64]]
    groups: NDArray[np.intp]
    right: NDArray[np.bool_]


@dataclass
class _Trial:
    ranker: Ranker
    tables: list[Table]
    labels: list[str | None]
    calibrates: bool = True


def fit_fusion(folder: ModelFolder, sets: Sequence[Sequence[LabelledTable]], with_model: bool = True) -> None:
    """Write the folder's `fusion.json`. The shipped weights are the prior, so a small set moves them little."""
    fusions = read_fusions(ASSETS / FUSION)
    trials = [trial for labelled in sets for trial in _trials(folder, labelled)]
    if not trials:
        raise NameguessError("the sets for the fusion hold no English label")
    weighed = [trial.ranker.weigh(trial.tables) for trial in trials]
    choices = [
        Choices(
            {name: values for name, values in features.items() if name not in PINNED},
            c.column_of_path,
            np.array([*map(_is_right, c.paths, (t.labels[i] for i in c.column_of_path))]),
        )
        for t, (c, features) in zip(trials, weighed, strict=True)
    ]
    first = Fusion(fit_weights(choices, fusions["lexicon"].weights) | PINNED, {})
    ranked = [shortlists(c, features, first.score(features), THOROUGH.shortlist) for c, features in weighed]
    lists = [[shortlist for table in tables for shortlist in table] for tables in ranked]
    fusions["lexicon"] = Fusion(first.weights, _calibration(trials, lists, fusions["lexicon"].calibration))

    if with_model:
        from nameguess.expansion.judge import ModelJudge, features, prompt_of

        prior = fusions[prompt_of(folder)]
        judge = ModelJudge(folder, prior)
        judged = [
            [
                features(shortlist, opinions.get(position, []))
                for table, opinions in zip(
                    tables, judge.opinions(trial.tables, _labelled_only(trial, tables)), strict=True
                )
                for position, shortlist in enumerate(table)
            ]
            for trial, tables in zip(trials, ranked, strict=True)
        ]
        second = Fusion(fit_weights([*map(_choices, trials, lists, judged)], prior.weights), {})
        lists = [
            [shortlist.rescored(second, rows) for shortlist, rows in zip(*pair, strict=True)]
            for pair in zip(lists, judged, strict=True)
        ]
        fusions[prompt_of(folder)] = Fusion(second.weights, _calibration(trials, lists, prior.calibration))

    with replacing(folder.path / FUSION) as draft:
        draft.write_text(json.dumps({stage: asdict(fusion) for stage, fusion in fusions.items()}, indent=2) + "\n")


def fit_weights(sets: Sequence[Choices], prior: Weights, strength: float = 1.0) -> Weights:
    """Make the right candidates as likely as can be, under a softmax within each group and a Gaussian prior."""
    names = list(sets[0].features)
    centre = np.array([prior.get(name, 0.0) for name in names])
    inputs = np.concatenate([np.stack([s.features[name] for name in names], axis=1) for s in sets], dtype=np.float64)
    new_group = np.concatenate([np.diff(s.groups, prepend=-1) != 0 for s in sets])
    starts, groups = np.flatnonzero(new_group), np.cumsum(new_group) - 1
    right = np.concatenate([s.right for s in sets])
    winnable = np.bincount(groups, right) > 0
    inputs -= inputs[starts][groups]
    scale = 1 / inputs.std(0).clip(min=0.2)

    def loss(step: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        change = step * scale
        scores = inputs @ (centre + change)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[groups])
        shares = odds / np.bincount(groups, odds)[groups]
        won = np.bincount(groups, shares * right)
        slopes = shares * (right - won[groups]) * (winnable / (won + _NOISE))[groups]
        value = strength * change @ change / 2 - np.log(won + _NOISE)[winnable].sum()
        return value, (strength * change - inputs.T @ slopes) * scale

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return dict(zip(names, (centre + best.x * scale).round(3).tolist(), strict=True))


def fit_calibration(rows: Sequence[Mapping[str, float]], right: Sequence[bool], prior: Weights) -> Weights:
    """A logistic regression, as a choice between "right", which has the signals, and "wrong", which has none."""
    features = {name: np.array([[row[name], 0.0] for row in rows]).ravel() for name in rows[0]}
    outcomes = np.array([[ok, not ok] for ok in right]).ravel()
    return fit_weights([Choices(features, np.arange(2 * len(rows)) // 2, outcomes)], prior)


_NOISE = 1e-3
"""Some labels are mistakes; this caps what one of them can cost."""


def _trials(folder: ModelFolder, labelled: Sequence[LabelledTable]) -> list[_Trial]:
    """The set as it is; each half with the other's labels as a glossary; and some tables alone, as bare names."""
    labelled = [table for table in labelled if not table.is_chinese]
    ranker, halves = open_ranker(folder, (), THOROUGH), (labelled[:300:2], labelled[1:300:2])
    alone = labelled[:: max(len(labelled) // LONE_TABLES, 1)]
    trials = [
        _Trial(ranker, [t.table for t in labelled], [label for t in labelled for label in t.labels]),
        *(_half_known(folder, known, rest) for known, rest in permutations(halves)),
        *(
            _Trial(ranker, [Table.from_rows("", t.table.names[:size])], [*t.labels[:size]])
            for t, size in zip(alone, cycle([1, 2, 4, 12]))
        ),
    ]
    # A set that labels only some of its columns has chosen them, which would bias confidence.
    complete = sum(map(bool, trials[0].labels)) >= COMPLETE * len(trials[0].labels)
    return [replace(trial, calibrates=complete) for trial in trials if any(trial.labels)]


def _half_known(folder: ModelFolder, known: Sequence[LabelledTable], rest: Sequence[LabelledTable]) -> _Trial:
    examples = dict(examples_of(known))
    unseen = [None if n in examples else label for t in rest for n, label in zip(t.table.names, t.labels, strict=True)]
    return _Trial(open_ranker(folder, list(examples.items()), THOROUGH), [t.table for t in rest], unseen)


def _labelled_only(trial: _Trial, tables: list[list[Shortlist]]) -> list[list[Shortlist]]:
    """A column with one candidate costs the judge nothing."""
    labels = iter(trial.labels)
    return [[s if next(labels) else Shortlist(s.proposal, s.candidates[:1]) for s in table] for table in tables]


def _is_right(path: Path, label: str | None) -> bool:
    return label is not None and exact_match(short_id(" ".join(path.words)), short_id(label))


def _choices(trial: _Trial, lists: list[Shortlist], judged: list[list[dict[str, float]]]) -> Choices:
    rows = [row for column in judged for row in column]
    right = [_is_right(c.path, label) for s, label in zip(lists, trial.labels, strict=True) for c in s.candidates]
    groups = np.repeat(np.arange(len(judged)), [*map(len, judged)])
    return Choices({name: np.array([row[name] for row in rows], float) for name in rows[0]}, groups, np.array(right))


def _calibration(trials: list[_Trial], lists: list[list[Shortlist]], prior: Weights) -> Weights:
    winners = [
        (shortlist.distinct(trial.ranker.lexicon.lemma)[0], label)
        for trial, columns in zip(trials, lists, strict=True)
        for shortlist, label in zip(columns, trial.labels, strict=True)
        if label and trial.calibrates
    ]
    if not winners:
        return prior
    right = [_is_right(candidate.path, label) for (candidate, _), label in winners]
    return fit_calibration([signals(*winner) for winner, _ in winners], right, prior)
