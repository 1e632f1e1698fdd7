"""The stages that tune or run a language model, each with what it depends on."""

import shutil
from pathlib import Path
from typing import Any

from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Job, Stage, Workspace
from nameguess.models.folder import ModelFolder
from nameguess.training.cleaning.cleaned import corpus_words
from nameguess.training.generator import generate_candidates, train_generator
from nameguess.training.lora.settings import LoraSettings
from nameguess.training.lora.train import train_adapter
from nameguess.training.pipeline.preparing import ENTRIES
from nameguess.training.pipeline.profile import Profile
from nameguess.training.pipeline.sources import read_sets


def generator(workspace: Workspace, profile: Profile, pairs: Data) -> Stage:
    lora, settings, base = _tuning(workspace, profile.generator.lora)

    def build(job: Job) -> dict[str, Any]:
        first, *others = pairs.locations
        folder = first.rpartition("/")[0] if others else first  # several files come from one download
        return train_generator(folder, job.out, job.scratch, lora, job.progress).model_dump()

    return Stage("generator", "", build, settings, {"pairs": pairs, **base})


def candidates(profile: Profile, tuned: Data, cleaned: Data) -> Stage:
    sampling = profile.generator.sampling

    def build(job: Job) -> dict[str, Any]:
        words = corpus_words(cleaned.path)
        return generate_candidates(words, tuned.path, job.out / ENTRIES, sampling, job.progress).model_dump()

    return Stage("candidates", "", build, sampling.model_dump(), {"generator": tuned, "cleaned": cleaned})


def lora(workspace: Workspace, profile: Profile, name: str, sets: dict[str, Data]) -> Stage:
    """Its output is a model folder that has only an adapter."""
    lora, settings, base = _tuning(workspace, profile.lora)

    def build(job: Job) -> dict[str, Any]:
        files = [location for data in sets.values() for location in data.locations]
        report = train_adapter(files, job.out / "adapter", job.scratch, lora, job.progress)
        ModelFolder(job.out, lora.base, lora.prompts).save()
        return report.model_dump()

    return Stage("lora", name, build, settings, {**{f"set {key}": data for key, data in sets.items()}, **base})


def fusion(workspace: Workspace, tuned: Data, lexicons: dict[str, Data], sets: dict[str, Data]) -> Stage:
    """Its output is the whole model folder, with each of `lexicons` as the part of that name."""

    def build(job: Job) -> dict[str, Any]:
        from nameguess.training.fusion import fit_fusion

        shutil.copytree(tuned.path, job.out, dirs_exist_ok=True)
        for part, lexicon in lexicons.items():
            shutil.copytree(lexicon.path, job.out / part, dirs_exist_ok=True)
        fit_fusion(ModelFolder.open(job.out), [read_sets(data) for data in sets.values()])
        return {"sets": [*sets]}

    inputs = {"adapter": tuned, **lexicons, **{f"set {key}": data for key, data in sets.items()}}
    return Stage("fusion", "", build, inputs=inputs | {"shipped": workspace.shipped()})


def _tuning(workspace: Workspace, lora: LoraSettings) -> tuple[LoraSettings, dict[str, Any], dict[str, Data]]:
    if base := workspace.model(lora.base):  # the published model must load from any directory
        lora = lora.model_copy(update={"base": str(Path(lora.base).resolve())})
    return lora, lora.model_dump(exclude={"save_steps"}), base
