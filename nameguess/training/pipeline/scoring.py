"""Stage 7: run one system on one test set, keeping every prediction."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from nameguess.evaluation.evaluate import Prediction, is_benchmark, predict, summarise
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.settings import naming_settings
from nameguess.jobs.workspace import Job, Stage
from nameguess.schema.expansion import Guess
from nameguess.store.database import Row
from nameguess.training.pipeline.sources import read_sets
from nameguess.training.pipeline.systems import System


def score(system: System, test_name: str, test: Data) -> Stage:
    strict = all(is_benchmark(Path(location)) for location in test.locations)  # as `nameguess evaluate` decides

    def build(job: Job) -> dict[str, Any]:
        with naming_settings(system.options):
            scores = asdict(summarise([_from_row(row, strict) for row in _decode(system, test, job)]))
        job.keep("scores", [{"test_set": test_name, "system": system.name, **scores}])
        return scores

    inputs = {"test": test, **system.inputs}
    return Stage("score", f"{system.name} on {test_name}", build, system.settings, inputs, calls=[system.open])


def _decode(system: System, test: Data, job: Job) -> Iterator[Row]:
    """Batches that an earlier attempt saved are read back."""
    tables, engine = read_sets(test), cache(system.open)
    size = system.batch or len(tables)
    for start in range(0, len(tables), size):
        part = f"{start:09}"
        if not (rows := job.kept("predictions", part)):
            rows = [*map(_to_row, predict(tables[start : start + size], engine()))]
            job.keep("predictions", rows, part)
        yield from rows
        job.progress(min(start + size, len(tables)), len(tables))


def _to_row(prediction: Prediction) -> Row:
    where = {"table_name": prediction.table, "position": prediction.position, "column_name": prediction.column}
    guess = {name: getattr(prediction.guess, name) for name in ("label", "confidence", "alternatives")}
    return where | {"truth": prediction.truth, **guess}


def _from_row(row: Row, strict: bool) -> Prediction:
    guess = Guess(row["label"], row["confidence"], tuple(row["alternatives"]))
    return Prediction(row["table_name"], row["position"], row["column_name"], row["truth"], guess, strict)
