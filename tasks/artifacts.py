"""What the UI shows of each stage. Only names, labels and counts go in: never a cell value."""

import re
import time
from collections.abc import Callable
from typing import Any
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import (
    create_image_artifact,
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)

from nameguess.store.database import Row
from nameguess.training.pipeline.charts import loss_curve

Report = dict[str, Any]


class ProgressBar:
    """Appears once there is work to report, and moves at most every two seconds."""

    def __init__(self, title: str) -> None:
        self._title, self._due = title, 0.0
        self._artifact: UUID | Any = None

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + 2
            self._artifact = self._artifact or create_progress_artifact(0, _key(f"progress {self._title}"), self._title)
            update_progress_artifact(self._artifact, 100 * min(done / (total or 1), 1))

    def finish(self) -> None:
        if self._artifact:
            update_progress_artifact(self._artifact, 100)


def show_table(title: str, rows: list[Row], description: str = "") -> None:
    create_table_artifact(rows, _key(title), description or title.capitalize())


def show_drops(title: str, report: Report) -> None:
    rows = [{"reason": reason, "tables": count} for reason, count in report["dropped"].items()]
    kept = f"Kept {report['kept']:,} of {report['tables']:,} tables, without {report['dropped_columns']:,} of their columns"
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
    summary = "{examples:,} examples, {steps:,} steps, {epochs:.2g} epochs on {device}".format(**report)
    get_run_logger().info("%s, resumed from step %d", summary, report["resumed_from"])
    if report["too_long"]:
        get_run_logger().warning(
            "%d examples are longer than the model's context, and were left out", report["too_long"]
        )
    if report["losses"]:
        create_image_artifact(loss_curve(report["losses"]), _key(f"loss curve {title}"), f"Loss of {title} ({summary})")


SHOWN: dict[str, Callable[[str, Report], None]] = {
    "clean": show_drops,
    "lookup": show_asking,
    "translate": show_asking,
    "dataset": show_pairs,
    "generator": show_loss,
    "lora": show_loss,
}


def _key(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower()))
