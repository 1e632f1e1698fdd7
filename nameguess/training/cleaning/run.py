"""Clean a corpus on a Dask cluster, then join the shards and drop the duplicates."""

import json
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import TYPE_CHECKING
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from nameguess.errors import NameguessError
from nameguess.jobs.cluster import SchedulerLost
from nameguess.jobs.settings import Progress, Report, digest, ignore
from nameguess.jobs.storage import File, Location, absolute, exists, files_under, join, reading, writing
from nameguess.training.cleaning.cleaned import FORMAT, SCHEMA, TABLES
from nameguess.training.cleaning.rules import CleanSettings
from nameguess.training.cleaning.shards import is_corpus_file, plan_shards
from nameguess.training.cleaning.worker import CORRUPT, NAMED_CORRUPT, clean_shard

if TYPE_CHECKING:
    from distributed import Client

QUEUE_DEPTH = 4
"""Shards that wait for each thread. A short queue keeps the scheduler's memory flat."""


class CleanReport(Report):
    tables: int
    """Those kept and those dropped."""
    kept: int
    train: int
    test: int
    columns: int
    dropped: dict[str, int]
    """By reason."""
    dropped_columns: int
    """Of the kept tables: those that have no logical name, or repeat one."""
    corrupt: list[str]
    """The first few such files, each with the cause."""


def clean_corpus(
    sources: Sequence[Location],
    target: Location,
    settings: CleanSettings,
    client: "Client",
    progress: Progress = ignore,
) -> CleanReport:
    """Clean folders or files into the folder `target`, skipping shards that are there. Progress is in bytes."""
    target = absolute(target)
    found = (file for source in sources for file in files_under(source))
    files = sorted((f for f in found if is_corpus_file(f) and not f.url.startswith(f"{target}/")), key=lambda f: f.name)
    if not files:
        raise NameguessError(f"{', '.join(map(str, sources))}: no zip, Parquet, CSV or JSON Lines file there")
    outputs = _clean_shards(files, target, settings, client, progress)
    return _merge(outputs, join(target, TABLES))


def _clean_shards(
    files: list[File], target: str, settings: CleanSettings, client: "Client", progress: Progress
) -> list[str]:
    from distributed import Future, KilledWorker, as_completed

    outputs, done, total = [], 0, sum(file.size for file in files)
    running = as_completed(loop=client.loop)
    sizes: dict[Future[None], int] = {}

    def finish_one() -> int:
        future = next(running)
        future.result()
        return sizes.pop(future)

    try:
        for shard in plan_shards(files, settings.files_per_shard):
            output = join(target, "shards", f"{digest(FORMAT, settings.model_dump(), shard)}.parquet")
            outputs.append(output)
            if exists(output):
                done += shard.size
                continue
            # One callable, so that Dask does not search each member of the shard for tasks.
            future = client.submit(partial(clean_shard, shard, settings, output), key=f"clean-{uuid4().hex}", retries=2)
            sizes[future] = shard.size
            running.add(future)
            if len(sizes) > QUEUE_DEPTH * max(sum(client.nthreads().values()), 2):
                progress(done := done + finish_one(), total)
        while sizes:
            progress(done := done + finish_one(), total)
    except KilledWorker as error:
        raise NameguessError("one shard keeps killing its worker: give workers more memory and run again") from error
    except Exception as error:
        if isinstance(error, OSError | CancelledError) or client.status != "running":
            raise SchedulerLost from error
        raise
    finally:
        for future in sizes:
            future.release()
    progress(total, total)
    return outputs


def _merge(outputs: list[str], target: str) -> CleanReport:
    seen: set[str] = set()
    dropped: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    corrupt: list[str] = []
    with writing(target) as file, pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        for output in outputs:
            with reading(output) as stream, pq.ParquetFile(stream) as shard:
                notes, tables = shard.metadata.metadata, shard.read(use_threads=False)
            dropped.update(json.loads(notes[b"dropped"]))
            corrupt += json.loads(notes[CORRUPT.encode()])
            first = []
            for fingerprint in tables["fingerprint"].to_pylist():
                first.append(fingerprint not in seen)
                seen.add(fingerprint)
            dropped["duplicate"] += first.count(False)
            tables = tables.filter(pa.array(first, pa.bool_()))
            writer.write_table(tables)
            totals.update(tables["split"].to_pylist())
            totals.update({name: sum(tables[name].to_pylist()) for name in ("columns", "dropped_columns")})
    return CleanReport(
        tables=len(seen) + dropped.total(),
        kept=len(seen),
        dropped=dict(sorted((+dropped).items())),
        corrupt=corrupt[:NAMED_CORRUPT],
        **{name: totals[name] for name in ("train", "test", "columns", "dropped_columns")},
    )
