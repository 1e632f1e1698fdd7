"""Evaluations as rows, as a list of errors and as a plot."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from math import ceil
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError, first_line, needs_extra
from nameguess.evaluation.calibration import accuracy_by_coverage, reliability
from nameguess.evaluation.evaluate import Evaluation
from nameguess.files import replacing
from nameguess.formats.sheet import as_text

COVERAGES = (25, 50, 75, 100)
PLOT_FORMATS = (".png", ".svg", ".pdf")


def score_row(result: Evaluation) -> dict[str, Any]:
    return {"set": result.name, **{name: round(value, 1) for name, value in asdict(result.scores).items()}}


def coverage_row(result: Evaluation) -> dict[str, Any]:
    curve = accuracy_by_coverage(result.answers)
    points = {f"{share}%": round(100 * curve[ceil(len(curve) * share / 100) - 1], 1) for share in COVERAGES}
    return {"set": result.name, **points}


def as_record(result: Evaluation) -> dict[str, Any]:
    coverage = {share: em for share, em in coverage_row(result).items() if share != "set"}
    bins = [{name: round(value, 3) for name, value in b._asdict().items()} for b in reliability(result.answers)]
    return score_row(result) | {"em_by_coverage": coverage, "calibration": bins}


def write_errors(results: Sequence[Evaluation], target: Path) -> None:
    wrong = [(result.name, p) for result in results for p in result.predictions if not p.right]
    with _writing(target) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["set", "table", "column", "right", "guess", "confidence", "alternatives"])
        for name, p in sorted(wrong, key=lambda pair: -pair[1].guess.confidence):
            texts = map(as_text, (name, p.table, p.column, p.truth, p.guess.label))
            writer.writerow([*texts, p.guess.confidence, as_text("; ".join(p.guess.alternatives))])


def check_plot(target: Path) -> None:
    if target.suffix.lower() not in PLOT_FORMATS:
        raise NameguessError(f"{target}: a plot's name ends in one of {', '.join(PLOT_FORMATS)}")
    with needs_extra("plot"):
        import matplotlib  # noqa: F401


def write_plot(results: Sequence[Evaluation], target: Path) -> None:
    check_plot(target)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.8), layout="constrained")
    calibration, coverage = figure.subplots(1, 2, sharey=True)
    calibration.plot([0, 1], [0, 100], color="0.7", linestyle="--", linewidth=1)
    for result in results:
        bins, curve = reliability(result.answers), accuracy_by_coverage(result.answers)
        calibration.plot([b.confidence for b in bins], [100 * b.accuracy for b in bins], marker=".")
        shares = [100 * taken / len(curve) for taken in range(1, len(curve) + 1)]
        skipped = len(curve) // 50  # the first few answers say nothing
        coverage.plot(shares[skipped:], [100 * em for em in curve[skipped:]], label=result.name.replace("$", r"\$"))
    calibration.set(title="Calibration", xlabel="Confidence", ylabel="Exact match (%)", ylim=(0, 101))
    coverage.set(title="Accuracy against coverage", xlabel="Surest answers kept (%)")
    coverage.legend(frameon=False)
    with _writing(target) as draft:
        figure.savefig(draft, dpi=110)


@contextmanager
def _writing(target: Path) -> Iterator[Path]:
    try:
        with replacing(target) as draft:
            yield draft
    except OSError as error:
        raise NameguessError(f"{target}: cannot write it: {first_line(error)}") from error
