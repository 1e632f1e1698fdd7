"""Measure an engine on labelled sets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from nameguess.errors import NameguessError
from nameguess.evaluation.calibration import Answer, calibration_error
from nameguess.evaluation.labelled import LabelledTable, labelled_pairs, read_labelled
from nameguess.evaluation.metrics import exact_match, f1
from nameguess.expansion.engine import BUDGET, Engine, EngineOptions
from nameguess.expansion.engines import open_engine
from nameguess.expansion.expand import Glossary, expand_tables, glossary_entries
from nameguess.formats.glossary import Entry
from nameguess.progress import tracked
from nameguess.schema.expansion import SURE, Guess
from nameguess.schema.table import Table


@dataclass(frozen=True, slots=True)
class Prediction:
    table: str
    position: int
    column: str
    truth: str
    guess: Guess
    strict: bool = False
    """As in the NameGuess benchmark. If not, "identifier" and "ID" count as one word."""

    def matches(self, label: str) -> bool:
        return exact_match(label, self.truth, self.strict)

    @property
    def right(self) -> bool:
        return self.matches(self.guess.label)

    @property
    def f1(self) -> float:
        return f1(self.guess.label, self.truth, self.strict)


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
    context: str = "",
    budget: int = BUDGET,
    answers: str | None = None,
    glossary: Glossary = None,
    half_known: bool = False,
    strict: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Score an engine on labelled JSON Lines, or on one of the NameGuess benchmark's `eval_*.json` files.

    With `half_known`, every other table's labels join the glossary, and only the remaining tables are scored.
    "Identifier" and "ID" count as one word unless `strict`.
    """
    options = EngineOptions(
        engine, None if model is None else str(model), decoder, url, send_values, language, context, budget, answers
    )
    labelled, entries = read_labelled(Path(path)), glossary_entries(glossary)
    if half_known:
        labelled, entries = labelled[1::2], [*entries, *starmap(Entry, labelled_pairs(labelled[::2]))]
        if not any(any(table.labels) for table in labelled):
            raise NameguessError(f"{path}: --half-known scores every second table, and none of those has a label")
    chosen = (
        _Glossed(options, entries) if entries or answers or engine == "openai" else open_engine(options, baseline=True)
    )
    predictions = predict(labelled, chosen, strict, progress)
    return Evaluation(Path(path).stem, summarise(predictions), predictions)


class _Glossed(NamedTuple):
    """An engine with a glossary, as `expand` runs it."""

    options: EngineOptions
    entries: Sequence[Entry]

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        expanded = expand_tables(tables, self.options, self.entries)
        return ([Guess(e.label, e.confidence, e.alternatives) for e in table.columns] for table in expanded)


def predict(
    labelled: Sequence[LabelledTable], engine: Engine, strict: bool = False, progress: bool = False
) -> list[Prediction]:
    """For each labelled column. The engine sees the others too, but no label."""
    labelled = [known for known in labelled if known.labels]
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
