"""The fitted weights: small networks that turn named features into a score."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nameguess.errors import NameguessError
from nameguess.ranking.arrays import Array
from nameguess.ranking.loading import part_loader

WEIGHTS = "weights.json"
OF_LANGUAGE_MODEL = "weights/language-model"
"""The part of a model folder with the weights of the judge and of AutoBeam."""


@dataclass(frozen=True)
class Scorer:
    """A weighted sum of the features, plus one hidden layer of rectified units, which may have none."""

    names: Sequence[str]
    direct: Array
    """[feature]"""
    hidden: Array
    """[feature, unit]"""
    bias: Array
    out: Array
    """[unit]"""

    def __call__(self, features: Mapping[str, Any]) -> Array:
        """[row]: the score, given each feature's values as [row]."""
        try:
            inputs = np.array([features[name] for name in self.names], np.float32).T
        except KeyError as error:
            raise NameguessError(
                f"the model's {WEIGHTS} weighs {error}, which this nameguess lacks: upgrade"
            ) from error
        return np.asarray(inputs @ self.direct + (inputs @ self.hidden + self.bias).clip(min=0) @ self.out)

    def chance(self, features: Mapping[str, Any]) -> Array:
        """The score, read as log-odds, as a probability."""
        return np.asarray((1 + np.tanh(self(features).astype(np.float64) / 2)) / 2)

    def to_record(self) -> dict[str, Any]:
        def rounded(values: Array) -> list[float]:
            return [float(f"{value:.4g}") for value in values]

        rows = np.column_stack([self.direct, self.hidden])
        return {
            "features": dict(zip(self.names, map(rounded, rows), strict=True)),
            "bias": rounded(self.bias),
            "out": rounded(self.out),
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Scorer":
        rows = np.array([*record["features"].values()], np.float32)
        bias, out = (np.array(record[key], np.float32) for key in ("bias", "out"))
        return cls([*record["features"]], rows[:, 0], rows[:, 1:], bias, out)


def write_weights(folder: Path, scorers: Mapping[str, Scorer]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    records = {name: scorer.to_record() for name, scorer in scorers.items()}
    (folder / WEIGHTS).write_text(json.dumps(records, separators=(",", ":")).replace("],", "],\n") + "\n", "utf-8")


def _read(folder: Path) -> dict[str, Scorer]:
    return {name: Scorer.from_record(record) for name, record in json.loads((folder / WEIGHTS).read_bytes()).items()}


load_weights = part_loader(_read, WEIGHTS, "the weights")
