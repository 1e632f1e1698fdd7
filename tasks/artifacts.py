"""What the UI shows of each stage. Only names, labels and counts go in: never a cell value."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import httpx
from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.exceptions import ObjectNotFound

from nameguess.training.pipeline.charts import loss_curve
from tasks.cards import key_of, remove, show_image, show_table

Report = dict[str, Any]


class ProgressBar:
    """Is there while work is part done. It moves every two seconds, and the log gets a line every thirty."""

    def __init__(self, title: str) -> None:
        self._title, self._move_at, self._log_at = title, 0.0, time.monotonic() + 30
        self._artifact: Any = None

    def __call__(self, done: int, total: int) -> None:
        if done >= total:
            return
        percent, now = 100 * done / total, time.monotonic()
        if now >= self._log_at:
            self._log_at = now + 30
            get_run_logger().info("%d%% done", percent)
        if now >= self._move_at:
            self._move(percent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._artifact:
            with suppress(httpx.HTTPError, ObjectNotFound):
                remove(self._artifact)

    def _move(self, percent: float) -> None:
        try:
            self._artifact = self._artifact or create_progress_artifact(
                0, key_of(f"progress {self._title}"), self._title
            )
            update_progress_artifact(self._artifact, percent, f"{percent:.0f}% done")
            self._move_at = time.monotonic() + 2
        except httpx.TransportError:  # hours of training must outlast a restart of the server
            self._move_at = time.monotonic() + 600


def show_drops(title: str, report: Report) -> None:
    rows = [{"reason": reason, "tables": count} for reason, count in report["dropped"].items()]
    kept = "Kept {kept:,} of {tables:,} tables, without {dropped_columns:,} of their columns".format(**report)
    get_run_logger().info(kept)
    show_table("drops by reason", rows, kept)
    if report["corrupt"]:
        get_run_logger().warning("Skipped corrupt files, among them %s", ", ".join(report["corrupt"]))


def show_asking(title: str, report: Report) -> None:
    if report.get("note"):
        get_run_logger().info(report["note"])
    if report["unasked"]:
        get_run_logger().warning("%d items were not asked about: raise openai.max_requests", report["unasked"])
    show_table(title, [{"item": name, "value": value} for name, value in report.items()])


def show_pairs(title: str, report: Report) -> None:
    show_table(f"sample pairs, {title}", [{"name": name, "label": label} for name, label in report["samples"]])


def show_loss(title: str, report: Report) -> None:
    summary = "{examples:,} examples, {steps:,} steps, up to epoch {epochs:.2g}, on {device}".format(**report)
    resumed = f", resumed from step {report['resumed_from']}" if report["resumed_from"] else ""
    get_run_logger().info(summary + resumed)
    if report["too_long"]:
        get_run_logger().warning(
            "%d examples are longer than the model's context, and were left out", report["too_long"]
        )
    if report["losses"]:
        show_image(f"loss curve {title}", loss_curve(report["losses"]), f"Loss of {title} ({summary})")


SHOWN: dict[str, Callable[[str, Report], None]] = {
    "clean": show_drops,
    "lookup": show_asking,
    "translate": show_asking,
    "dataset": show_pairs,
    "generator": show_loss,
    "lora": show_loss,
}
