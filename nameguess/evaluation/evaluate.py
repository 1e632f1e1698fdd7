"""Measure an engine on labelled sets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from statistics import fmean

from nameguess.evaluation.calibration import Answer, calibration_error
from nameguess.evaluation.labelled import LabelledTable, read_labelled
from nameguess.evaluation.metrics import exact_match, f1
from nameguess.expansion.engine import Engine, EngineOptions
from nameguess.progress import tracked
from nameguess.schema.expansion import SURE, Guess


@dataclass(frozen=True, slots=True)
class Prediction:
    table: str
    position: int
    column: str
    truth: str
    guess: Guess
    strict: bool = True
    """As in the benchmark. If not, "identifier" and "ID" count as one word."""

    def matches(self, label: str) -> bool:
        return exact_match(*self._compared(label))

    @property
    def right(self) -> bool:
        return self.matches(self.guess.label)

    @property
    def f1(self) -> float:
        return f1(*self._compared(self.guess.label))

    def _compared(self, label: str) -> tuple[str, str]:
        return (label, self.truth) if self.strict else (short_id(label), short_id(self.truth))


@dataclass(frozen=True, slots=True)
class Scores:
    """All but `columns` are percentages."""

    columns: int
    em: float
    f1: float
    top5: float
    sure_share: float
    """The answers with confidence 0.9 or more."""
    sure_em: float
    calibration_error: float


@dataclass(frozen=True)
class Evaluation:
    name: str
    scores: Scores
    predictions: list[Prediction]

    @cached_property
    def answers(self) -> list[Answer]:
        return [(p.guess.confidence, p.right) for p in self.predictions]


def evaluate(
    path: str | PathLike[str],
    *,
    engine: str = "",
    model: str | PathLike[str] | None = None,
    decoder: str | None = None,
    url: str | None = None,
    send_values: bool = False,
    language: str = "auto",
    strict: bool | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score an engine on labelled JSON Lines, or on one of the NameGuess benchmark's `eval_*.json` files.

    "Identifier" and "ID" count as one word unless `strict`, which is the default for the benchmark's own data.
    """
    from nameguess.expansion.engines import open_engine

    path = Path(path)
    options = EngineOptions(engine, None if model is None else str(model), decoder, url, send_values, language)
    labelled = read_labelled(path)
    strict = is_benchmark(path) if strict is None else strict
    predictions = predict(labelled, open_engine(options, baseline=True), strict, progress)
    return Evaluation(path.stem, summarise(predictions), predictions)


def is_benchmark(path: Path) -> bool:
    """Whether a file is, by its name, the City Open benchmark or a part of it."""
    return path.stem == "city" or path.match("eval_*.json")


def short_id(label: str) -> str:
    return re.sub(r"(?i)\bidentifier\b", "id", label)


def predict(
    labelled: Sequence[LabelledTable], engine: Engine, strict: bool = True, progress: bool = False
) -> list[Prediction]:
    """For each labelled column. The engine sees the others too, but no label."""
    guesses: Iterable[list[Guess]] = engine.guess([known.table for known in labelled])
    if progress:
        guesses = tracked(guesses, [len(known.labels) for known in labelled], "Evaluating", "columns")
    return [
        Prediction(known.table.name, position, name, truth, guess, strict)
        for known, answers in zip(labelled, guesses, strict=True)
        for position, (name, truth, guess) in enumerate(zip(known.table.names, known.labels, answers, strict=True))
        if truth
    ]


def summarise(predictions: Sequence[Prediction]) -> Scores:
    answers = [(p.guess.confidence, p.right) for p in predictions]
    return Scores(
        columns=len(predictions),
        em=_percent(right for _, right in answers),
        f1=_percent(p.f1 for p in predictions),
        top5=_percent(any(map(p.matches, [p.guess.label, *p.guess.alternatives[:4]])) for p in predictions),
        sure_share=_percent(confidence >= SURE for confidence, _ in answers),
        sure_em=_percent(right for confidence, right in answers if confidence >= SURE),
        calibration_error=100 * calibration_error(answers),
    )


def _percent(values: Iterable[float]) -> float:
    return 100 * fmean([*values] or [0])
