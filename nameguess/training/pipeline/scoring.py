"""Stage 7: run one system on one test set, keeping every prediction."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cache
from itertools import combinations
from operator import eq
from typing import Any

from nameguess.evaluation.evaluate import Prediction, predict, summarise
from nameguess.evaluation.intervals import Outcomes, paired_gain
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.settings import naming_settings
from nameguess.jobs.storage import read_json, write_json
from nameguess.jobs.workspace import Job, Stage
from nameguess.schema.expansion import Guess
from nameguess.store.database import Row
from nameguess.training.pipeline.sources import read_sets
from nameguess.training.pipeline.systems import System

OUTCOMES = "outcomes.json"


def score(system: System, test_name: str, test: Data) -> Stage:
    def build(job: Job) -> dict[str, Any]:
        with naming_settings(system.options):
            predictions = [*map(_from_row, _decode(system, test, job))]
        scores = asdict(summarise(predictions))
        write_json(job.out / OUTCOMES, [[p.table, p.right] for p in predictions])
        job.keep("scores", [{"test_set": test_name, "system": system.name, **scores}])
        return scores

    inputs = {"test": test, **system.inputs}
    return Stage("score", f"{system.name} on {test_name}", build, system.settings, inputs, calls=[system.open])


def outcomes(scored: Data) -> Outcomes:
    return [(table, right) for table, right in read_json(scored.path / OUTCOMES)]


def leads(scored: Mapping[tuple[str, str], Data]) -> list[Row]:
    """Paired gains between the systems that differ only in their adapter, decoder or engine, by system and test."""
    rows = []
    for (other, test), (system, same) in combinations(scored, 2):
        if test == same and any(map(eq, *(name.replace(" + ", " ").split() for name in (other, system)))):
            gain = paired_gain([(outcomes(scored[system, test]), outcomes(scored[other, test]))])
            rows.append({"test_set": test, "system": system, "over": other, "gain": str(gain)})
    return rows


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


def _from_row(row: Row) -> Prediction:
    guess = Guess(row["label"], row["confidence"], tuple(row["alternatives"]))
    return Prediction(row["table_name"], row["position"], row["column_name"], row["truth"], guess)
