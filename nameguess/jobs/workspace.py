"""Run a stage, unless one with the same code, settings and inputs has finished before.

stages/NAME/KEY-TIME/
    started_by    the run that began it
    out/          what later stages read
    rows/         Parquet files for the store
    scratch/      checkpoints, which a run after a crash goes on from
    stage.json    written last: the stage is finished
"""

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nameguess.files import ASSETS
from nameguess.jobs.code import code_digest
from nameguess.jobs.fingerprints import Data, fingerprint
from nameguess.jobs.settings import Progress, digest, ignore
from nameguess.jobs.storage import Location, read_json, write_json, writing
from nameguess.store.database import Row, Store
from nameguess.store.runs import StageRecord, commit_stage


@dataclass(frozen=True)
class Job:
    """Where a stage does its work."""

    folder: Path
    progress: Progress

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    def keep(self, table: str, rows: list[Row], part: str = "all") -> None:
        """Leave rows for one of the store's tables."""
        if rows:
            with writing(self._part(table, part)) as file:
                pq.write_table(pa.Table.from_pylist(rows), file)

    def kept(self, table: str, part: str) -> list[Row]:
        path = self._part(table, part)
        return pq.read_table(path, partitioning=None).to_pylist() if path.exists() else []

    def _part(self, table: str, part: str) -> Path:
        return self.folder / "rows" / table / f"{part}.parquet"


@dataclass(frozen=True)
class Stage:
    name: str
    label: str
    """Tells apart the stages of one name: which data set, which adapter."""
    build: Callable[[Job], dict[str, Any]]
    """Does the work and returns a report. Any data that its output depends on must be in `settings` or `inputs`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Data] = field(default_factory=dict)
    calls: Sequence[Callable[..., Any]] = ()
    """Code that `build` is handed and does not name, which belongs to the key as well."""
    is_intact: Callable[[dict[str, Any]], bool] = lambda report: True
    """For a stage that leaves files outside its folder: whether they are still there."""

    @property
    def title(self) -> str:
        return f"{self.name}: {self.label}" if self.label else self.name

    @property
    def key(self) -> str:
        inputs = {name: data.digest for name, data in self.inputs.items()}
        return digest(self.title, code_digest(self.build, *self.calls), self.settings, inputs)[:16]


@dataclass(frozen=True)
class Output(Data):
    report: dict[str, Any]
    reused: bool


@dataclass(frozen=True)
class Workspace:
    store: Store
    run: str
    force: Sequence[str] = ()
    """Names or titles of the stages that this run does afresh."""

    def data(self, *locations: Location) -> Data:
        return fingerprint(locations, self.store.folder / "digests")

    def shipped(self, *parts: str) -> Data:
        """Parts of the package's assets, or all of them."""
        return self.data(*(ASSETS / part for part in parts or [""] if (ASSETS / part).exists()))

    def model(self, name: str) -> dict[str, Data]:
        """A model in a folder is an input, and counts by its content; one on the Hub counts only by its name."""
        return {"base": self.data(name)} if name and Path(name).is_dir() else {}

    def complete(self, stage: Stage, progress: Progress = ignore) -> Output:
        """A second flow that needs the same stage waits here, then reuses the output."""
        with self.store.lock(f"stage-{stage.key}"):
            job = Job(self._folder(stage), progress)
            finished = job.folder / "stage.json"
            reused = finished.exists()
            if not reused:
                write_json(finished, asdict(_build(stage, job)), sort_keys=False)  # a report's tables keep their order
                shutil.rmtree(job.scratch, ignore_errors=True)
        record = StageRecord(**read_json(finished))
        commit_stage(self.store, self.run, record, job.folder / "rows", reused=reused)
        return Output((str(job.out),), record.digest, record.report, reused)

    def _folder(self, stage: Stage) -> Path:
        """The latest finished attempt, else the latest one, else a new one. A forced stage sees only this run's.

        Forcing deletes nothing, since another flow may be reading the earlier output.
        """
        parent = self.store.folder / "stages" / stage.name
        marks = sorted(parent.glob(f"{stage.key}-*/started_by"), reverse=True)
        if {stage.name, stage.title} & {*self.force}:
            marks = [mark for mark in marks if mark.read_text() == self.run]
        records = [mark.with_name("stage.json") for mark in marks]
        finished = [record for record in records if record.exists()]
        if finished and stage.is_intact(read_json(finished[0])["report"]):
            return finished[0].parent
        if records and not records[0].exists():
            return records[0].parent
        folder = parent / f"{stage.key}-{time.time_ns() // 10**6:x}"
        folder.mkdir(parents=True)
        (folder / "started_by").write_text(self.run)
        return folder


def _build(stage: Stage, job: Job) -> StageRecord:
    job.out.mkdir(exist_ok=True)
    job.scratch.mkdir(exist_ok=True)
    report = stage.build(job)
    inputs = {name: {"locations": data.locations, "digest": data.digest} for name, data in stage.inputs.items()}
    made = fingerprint([job.out]).digest
    return StageRecord(job.folder.name, stage.name, stage.label, dict(stage.settings), inputs, made, report)
