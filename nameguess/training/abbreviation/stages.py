"""The stages of the dictionary flow."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.folder import WORDS, load_abbreviator, save_abbreviator
from nameguess.abbreviation.lists import read_full_forms
from nameguess.abbreviation.search.factors import Observer
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.storage import read_json, write_json
from nameguess.jobs.workspace import Job, Stage, Workspace
from nameguess.store.database import Row
from nameguess.training.abbreviation.pairs import WRITTEN, read_pairs, split
from nameguess.training.abbreviation.settings import DictionarySettings

ENTRIES = "entries.json"
PART = 2000
"""An interrupted dictionary keeps each finished part of so many lines."""


@dataclass(frozen=True)
class Stages:
    work: Workspace
    config: DictionarySettings
    observer: Observer | None

    def shipped(self) -> Data:
        return self.work.data(SHIPPED)

    def abbreviator(self, pairs: str) -> Stage:
        def build(job: Job) -> dict[str, Any]:
            from nameguess.training.abbreviation.train import train

            held = read_pairs(Path(self.config.test)) if self.config.test else []
            trained = train(read_pairs(Path(pairs)), held, self.config.training, self.observer, job.progress)
            save_abbreviator(trained, job.out)
            return {"patterns": [{"pattern": pattern} for pattern in trained.evidence.patterns]}

        inputs = self._training_inputs(pairs) | (
            {"tests": self.work.data(self.config.test)} if self.config.test else {}
        )
        return self._stage("abbreviator", "", build, inputs, self.config.training.model_dump())

    def test(self, model: Data, pairs: str, tests: str) -> Stage:
        def build(job: Job) -> dict[str, Any]:
            from nameguess.training.abbreviation.measuring import measure

            known, held = read_pairs(Path(pairs)), read_pairs(Path(tests))
            return measure(load_abbreviator(model.path), known, held, self.observer, by_factor=True)

        inputs = {"model": model, "pairs": self.work.data(pairs), "tests": self.work.data(tests)}
        return self._stage("measure", "test", build, inputs)

    def fold(self, pairs: str, fold: int) -> Stage:
        def build(job: Job) -> dict[str, Any]:
            from nameguess.training.abbreviation.measuring import measure
            from nameguess.training.abbreviation.train import train

            known, held = split(read_pairs(Path(pairs)), self.config.folds, fold)
            trained = train(known, held, self.config.training, self.observer, job.progress)
            return measure(trained, known, held, self.observer, by_factor=False)

        inputs = self._training_inputs(pairs)
        label = f"fold {fold + 1} of {self.config.folds}"
        return self._stage("measure", label, build, inputs, self.config.training.model_dump())

    def dictionary(self, model: Data) -> Stage:
        def build(job: Job) -> dict[str, Any]:
            abbreviator = load_abbreviator(model.path)
            fulls = [full for full in dict.fromkeys(read_full_forms(Path(self.config.full_forms))) if full]
            entries: list[Row] = []
            for start in range(0, len(fulls), PART):
                if not (part := job.scratch / f"{start}.json").exists():
                    write_json(
                        part, list(map(asdict, abbreviator.abbreviate(fulls[start : start + PART], self.observer)))
                    )
                entries += read_json(part)
                job.progress(len(entries), len(fulls))
            write_json(job.out / ENTRIES, entries)
            return {"full forms": len(entries)}

        inputs = {"model": model, "shipped": self.shipped(), "list": self.work.data(self.config.full_forms)}
        return self._stage("dictionary", "", build, inputs)

    def _training_inputs(self, pairs: str) -> dict[str, Data]:
        return {"pairs": self.work.data(pairs), "shipped": self.work.data(SHIPPED / WORDS, WRITTEN)}

    def _stage(
        self, name: str, label: str, build: Callable[[Job], Row], inputs: dict[str, Data], settings: Row | None = None
    ) -> Stage:
        """Every stage depends on what is searched."""
        searched = {"corpus": self.work.data(*self.config.corpus)} if self.config.corpus else {}
        return Stage(name, label, build, {"search_url": self.config.search_url} | (settings or {}), inputs | searched)


def across_folds(reports: Sequence[dict[str, Any]]) -> list[Row]:
    """The mean of each system's figures, and the standard deviation of its top-1."""
    return [
        {"system": rows[0]["system"]}
        | {key: round(fmean(row[key] for row in rows), 1) for key in rows[0] if key != "system"}
        | {"deviation of top-1": round(stdev(row["top-1"] for row in rows), 1)}
        for rows in zip(*(report["top-k"] for report in reports), strict=True)
    ]
