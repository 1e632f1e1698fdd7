"""Fit a `Scorer` so that the right rows of each group get the most belief, under a softmax within the group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

from nameguess.ranking.arrays import Array, group_sum, offsets, opens, owners, ranges, softmax
from nameguess.ranking.weights import Scorer

NOISE = 2e-3
"""Some labels are mistakes; this caps what one of them can cost."""
BATCH, RATE, LEAST_STEPS = 192, 6e-3, 400
PARTS, LINEAR_STEPS, LINEAR_SPEED = 8, 160, 8
"""`fit_linear` takes each step on one part of the groups, in turn."""


@dataclass
class Choices:
    """Rows in groups, such as the candidates of each column."""

    features: Mapping[str, Array]
    group: Array
    """[row], in runs."""
    right: Array
    """[row]"""
    weight: float = 1.0
    """Of each group."""

    @classmethod
    def binary(cls, features: Mapping[str, Any], right: Array, weight: float = 1.0) -> "Choices":
        """A logistic regression, as a choice between "yes", which has the features, and "no", which scores zero."""
        both = {
            name: np.column_stack([values, np.full(len(right), np.nan)]).ravel() for name, values in features.items()
        }
        return cls(both, np.arange(2 * len(right)) // 2, np.column_stack([right, ~right]).ravel(), weight)


class _Rows(NamedTuple):
    inputs: Array
    """[row, feature], standardised."""
    scored: Array
    right: Array
    lengths: Array
    """[group]"""
    weights: Array


def fit(sets: Sequence[Choices], units: int = 0, epochs: float = 6, decay: float = 0.3, networks: int = 1) -> Scorer:
    """The mean of some `networks` with `units` hidden units each. A row of NaN scores zero."""
    names = [*sets[0].features]
    inputs = np.concatenate([np.array([s.features[name] for name in names], np.float32).T for s in sets])
    right, is_first = np.concatenate([s.right for s in sets]), np.concatenate([opens(s.group) for s in sets])
    group, scored = is_first.cumsum() - 1, ~np.isnan(inputs[:, 0])
    weights = np.concatenate([np.full(len(s.group), s.weight) for s in sets])[is_first]
    weights *= (np.bincount(group, right) > 0) & (np.bincount(group, ~right) > 0)
    sample = inputs[scored][:: scored.sum() // 100_000 + 1] if scored.any() else np.zeros((1, len(names)), np.float32)
    mean, scale = sample.mean(0) * [name != "bias" for name in names], sample.std(0).clip(min=0.25)
    inputs -= mean
    inputs /= scale
    rows = _Rows(np.nan_to_num(inputs, copy=False), scored, right, np.bincount(group), weights)

    trained = [_train(rows, units, epochs, decay, np.random.default_rng(seed)) for seed in range(networks)]
    directs, hiddens, biases, outs = zip(*trained, strict=True)
    direct, hidden = np.mean(directs, axis=0) / scale, np.hstack(hiddens) / scale[:, None]
    if "bias" in names:
        direct[names.index("bias")] -= mean @ direct
    return Scorer(names, direct, hidden, np.hstack(biases) - mean @ hidden, np.hstack(outs) / networks)


def fit_linear(
    rows: Any, group: Array, right: Array, l2: float, prior: Array | None = None, least: float = -np.inf
) -> Array:
    """[feature]: weights, none below `least`, for a matrix that may be sparse. `prior` [row] adds to the scores."""
    weights, group = np.zeros(rows.shape[1], np.float32), opens(group).cumsum() - 1
    prior = np.zeros(len(group)) if prior is None else prior
    cuts = [np.flatnonzero(group % PARTS == part) for part in range(min(PARTS, group[-1] + 1))]
    parts = [(rows[cut], group[cut] // PARTS, right[cut], prior[cut]) for cut in cuts]

    def slopes() -> Iterator[list[Array]]:
        for some, its_group, its_right, its_prior in cycle(parts):
            scores = some @ weights.clip(least, None, out=weights) + its_prior
            slope = _belief_slope(scores, its_right, its_group).astype(np.float32)
            yield [some.T @ slope - l2 / len(parts) * weights]

    return np.asarray(_ascend([weights], slopes(), LINEAR_STEPS, LINEAR_SPEED, decay=0)[0].clip(least))


def _train(rows: _Rows, units: int, epochs: float, decay: float, random: np.random.Generator) -> list[Array]:
    """One network, on groups drawn by their weights."""
    shapes = {
        "direct": rows.inputs.shape[1:],
        "hidden": (rows.inputs.shape[1], units),
        "bias": (units,),
        "out": (units,),
    }
    layers = [
        np.float32(0.05 * (n in ("hidden", "out"))) * random.standard_normal(s, np.float32) for n, s in shapes.items()
    ]
    steps, starts = max(int(epochs * np.count_nonzero(rows.weights) / BATCH), LEAST_STEPS), offsets(rows.lengths)
    total = rows.weights.sum()

    def slopes() -> Iterator[list[Array]]:
        for batch in random.choice(len(starts), (steps, BATCH), p=rows.weights / total) if total else []:
            some, group = ranges(starts[batch], rows.lengths[batch]), owners(rows.lengths[batch])
            yield _slopes(layers, rows.inputs[some], rows.scored[some], rows.right[some], group, random)

    return _ascend(layers, slopes(), steps, 1 if units else 5, decay)


def _ascend(layers: list[Array], slopes: Iterator[list[Array]], steps: int, speed: float, decay: float) -> list[Array]:
    """Adam with weight decay. It moves `layers` in place, and returns their average over the last steps."""
    averages = [layer.copy() for layer in layers]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    for step, gradient in enumerate(islice(slopes, steps), 1):
        rate = RATE * min(step / 30, 1.05 - step / steps) * speed
        for layer, slope, (first, second), average in zip(layers, gradient, moments, averages, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            shrinking = decay * layer * (0.1 + (layer.ndim > 1))
            layer += rate * (first / np.sqrt(second / (1 - 0.99**step) + 1e-10) - shrinking)
            average += (layer - average) * (10 / steps)
    return averages


def _slopes(
    layers: list[Array], inputs: Array, scored: Array, right: Array, group: Array, random: np.random.Generator
) -> list[Array]:
    """The gradient of the mean log-belief in the right rows. A group drops some hidden units for all its rows."""
    direct, hidden, bias, out = layers
    kept = ((random.random((group[-1] + 1, len(out))) > 0.15) / np.float32(0.85)).astype(np.float32)[group]
    active = (inputs @ hidden + bias).clip(min=0) * kept * scored[:, None]
    slope = (_belief_slope(inputs @ direct + active @ out, right, group) / (group[-1] + 1)).astype(np.float32)
    back = slope[:, None] * out * kept * (active > 0)
    return [slope @ inputs, inputs.T @ back, back.sum(0), slope @ active]


def _belief_slope(scores: Array, right: Array, group: Array) -> Array:
    """[row]: how the log-belief in its group's right rows grows with its score."""
    shares = softmax(group, scores)
    won = group_sum(group, shares * right)
    return np.asarray(shares * (right - won) / (won + NOISE))
