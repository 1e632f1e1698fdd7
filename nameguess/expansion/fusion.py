"""Fuse: weigh the evidence for each candidate, and turn the winner's lead into a probability."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from math import tanh
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError, first_line

FUSION = "fusion.json"


@dataclass(frozen=True)
class Fusion:
    weights: dict[str, float]
    """A candidate's score is the weighted sum of its features."""
    calibration: dict[str, float]
    """A logistic regression from the winner's signals to whether it is right."""

    def score(self, features: Mapping[str, Any]) -> Any:
        """Of one candidate, or of many if the features are arrays."""
        return _weighed(self.weights, features)

    def confidence(self, signals: Mapping[str, float]) -> float:
        logit = _weighed(self.calibration, signals)
        return (1 + tanh(logit / 2)) / 2


def _weighed(weights: Mapping[str, float], values: Mapping[str, Any]) -> Any:
    try:
        return sum(weight * values[name] for name, weight in weights.items())
    except KeyError as error:
        raise NameguessError(f"the model's {FUSION} weighs {error}, which this nameguess lacks: upgrade") from error


def read_fusions(path: Path) -> dict[str, Fusion]:
    """By stage: `lexicon`, and a language model's prompt (`listing` or `scoring`)."""
    try:
        return {stage: Fusion(**fusion) for stage, fusion in json.loads(path.read_text("utf-8")).items()}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise NameguessError(f"{path}: cannot read the fusion weights: {first_line(error)}") from error
