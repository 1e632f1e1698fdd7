"""Record what each run did, and read it back."""

import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import Timeout

from nameguess.errors import NameguessError
from nameguess.store.database import Row, Store

STAGE_TABLES = ("lookups", "datasets", "predictions", "scores")
"""The tables that stages fill. A stage leaves its rows in a folder of Parquet files named after the table."""


@dataclass(frozen=True)
class StageRecord:
    id: str
    name: str
    label: str
    settings: dict[str, Any]
    inputs: dict[str, Any]
    digest: str
    report: dict[str, Any]


@contextmanager
def recording(store: Store, run: str, name: str, flow: str, profile: str, settings: dict[str, Any]) -> Iterator[None]:
    """Record the block as a run. A retry has the same id, and takes the failed attempt's place."""
    with store.lock(f"run-{run}"):
        with store.lock("pruning"), store.transaction() as connection:
            connection.execute("DELETE FROM run_stages WHERE run = ?", [run])
            connection.execute(
                "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, 'running', ?, NULL)",
                [run, name, flow, profile, json.dumps(settings), version("nameguess"), now()],
            )
        status = "crashed"
        try:
            yield
            status = "completed"
        except Exception:
            status = "failed"
            raise
        finally:
            end_run(store, run, status)


def end_run(store: Store, run: str, status: str) -> None:
    with store.transaction() as connection:
        connection.execute("UPDATE runs SET status = ?, ended = coalesce(ended, ?) WHERE id = ?", [status, now(), run])


def commit_stage(store: Store, run: str, stage: StageRecord, rows: Path, *, reused: bool) -> None:
    """Add the stage to the run. Its rows, from `rows/TABLE/*.parquet`, enter the store whole and only once."""
    settings, inputs, report = map(json.dumps, (stage.settings, stage.inputs, stage.report))
    with store.transaction() as connection:
        is_new = connection.execute(
            "INSERT OR IGNORE INTO stages VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
            [stage.id, stage.name, stage.label, settings, inputs, stage.digest, report],
        ).fetchall()
        for table in STAGE_TABLES if is_new else ():
            if files := sorted(glob.escape(str(file)) for file in (rows / table).glob("*.parquet")):
                connection.execute(
                    f"INSERT INTO {table} BY NAME SELECT ? AS stage, * "
                    "FROM read_parquet(?, union_by_name = true, hive_partitioning = false)",
                    [stage.id, files],
                )
        connection.execute("INSERT OR IGNORE INTO run_stages VALUES (?, ?, ?, ?)", [run, stage.id, reused, now()])


def list_runs(store: Store) -> list[Row]:
    """Newest first."""
    record_deaths(store)
    return store.query("""
        SELECT id, name, flow, profile, status, started, ended,
               count(stage) FILTER (NOT reused) AS built, count(stage) FILTER (reused) AS reused
        FROM runs LEFT JOIN run_stages ON run = id GROUP BY ALL ORDER BY started DESC
    """)


def find_run(store: Store, name: str) -> Row:
    """By its name, its id or the end of its id."""
    found = store.query("SELECT * FROM runs WHERE name = $1 OR ends_with(id, $1)", name)
    if len(found) != 1:
        problem = "fits several runs" if found else "is not a run"
        raise NameguessError(f"{name!r} {problem}: `nameguess results` lists their ids")
    return found[0] | {"settings": json.loads(found[0]["settings"])}


def run_stages(store: Store, run: str) -> list[Row]:
    sql = "SELECT name, label, reused, id FROM run_stages JOIN stages ON stage = id WHERE run = ? ORDER BY finished"
    return store.query(sql, run)


def run_scores(store: Store, run: str) -> list[Row]:
    return store.query(
        """
        SELECT test_set, system, columns, round(em, 1) AS em, round(f1, 1) AS f1, round(top5, 1) AS top5
        FROM scores JOIN run_stages USING (stage) WHERE run = ? ORDER BY test_set, finished
        """,
        run,
    )


def compare_scores(store: Store, before: str, after: str) -> list[Row]:
    """Exact match and F1 side by side. A system or test set that one run lacks is blank there."""
    return store.query(
        """
        WITH a AS (FROM scores JOIN run_stages USING (stage) WHERE run = ?),
             b AS (FROM scores JOIN run_stages USING (stage) WHERE run = ?)
        SELECT test_set, system, round(a.em, 1) AS em_before, round(b.em, 1) AS em_after,
               round(b.em - a.em, 1) AS em_change, round(b.f1 - a.f1, 1) AS f1_change
        FROM a FULL JOIN b USING (test_set, system) ORDER BY test_set, system
        """,
        before,
        after,
    )


def compare_settings(before: dict[str, Any], after: dict[str, Any], prefix: str = "") -> Iterator[Row]:
    for key in before | after:
        old, new = before.get(key), after.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from compare_settings(old, new, f"{prefix}{key}.")
        elif old != new:
            yield {"setting": prefix + key, "before": old, "after": new}


def record_deaths(store: Store) -> None:
    """A live run holds its lock until it has recorded how it ended."""
    for run in store.query("SELECT id FROM runs WHERE status = 'running'"):
        with suppress(Timeout), store.lock(f"run-{run['id']}", wait=False):
            if store.query("FROM runs WHERE id = ? AND status = 'running'", run["id"]):
                end_run(store, run["id"], "crashed")


def now() -> datetime:
    """As the store keeps times: in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)
