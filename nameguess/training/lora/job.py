"""One training run's folder: its examples, settings and checkpoints, and in the end its adapter and report."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nameguess.files import replacing
from nameguess.training.lora.examples import Example
from nameguess.training.lora.settings import LoraSettings


@dataclass(frozen=True)
class Job:
    path: Path

    @classmethod
    def named_for(cls, examples: Iterable[Example], settings: LoraSettings, checkpoints: Path) -> "Job":
        """Other examples or settings give another folder, so a run never resumes from a stranger's checkpoint."""
        key = hashlib.sha256(settings.model_dump_json(exclude={"save_steps"}).encode())
        for example in examples:
            key.update(json.dumps(example).encode())
        return cls(checkpoints.resolve() / key.hexdigest()[:16])

    def write(self, examples: Iterable[Example], settings: LoraSettings) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "settings.json").write_text(settings.model_dump_json(), "utf-8")
        with (self.path / "examples.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(example) + "\n" for example in examples)

    def settings(self) -> LoraSettings:
        return LoraSettings.model_validate_json((self.path / "settings.json").read_bytes())

    def examples(self) -> list[Example]:
        with (self.path / "examples.jsonl").open("rb") as lines:
            return [Example(*json.loads(line)) for line in lines]

    @property
    def adapter(self) -> Path:
        return self.path / "adapter"

    @property
    def report(self) -> Path:
        """Written last."""
        return self.path / "report.json"

    def checkpoint(self, step: int) -> Path:
        return self.path / f"checkpoint-{step}"

    def seal(self, step: int) -> None:
        """Mark a checkpoint as whole, by listing its files with their sizes."""
        with replacing(self.checkpoint(step) / _SEAL) as draft:
            draft.write_text(_listing(self.checkpoint(step)), "utf-8")

    def last_step(self) -> int:
        """The step of the last whole checkpoint, or 0."""
        whole = (folder for folder in self.path.glob("checkpoint-*") if _is_whole(folder))
        return max((int(folder.name.partition("-")[2]) for folder in whole), default=0)

    def remove_broken_checkpoints(self) -> None:
        for folder in self.path.glob("checkpoint-*"):
            if not _is_whole(folder):
                shutil.rmtree(folder)


_SEAL = ".sealed"


def _listing(folder: Path) -> str:
    return json.dumps({file.name: file.stat().st_size for file in sorted(folder.glob("[!.]*"))})


def _is_whole(folder: Path) -> bool:
    return (folder / _SEAL).exists() and (folder / _SEAL).read_text("utf-8") == _listing(folder)
