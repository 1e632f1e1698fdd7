"""The stages that tune or run a language model, each with what it depends on."""

import shutil
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError
from nameguess.files import ASSETS
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Job, Stage, Workspace
from nameguess.models.folder import ModelFolder
from nameguess.ranking.weights import OF_LANGUAGE_MODEL, load_weights, write_weights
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


def shipped(workspace: Workspace, part: str) -> Stage:
    """One part of the package's model, in place of a newly trained one."""

    def build(job: Job) -> dict[str, Any]:
        shutil.copytree(ASSETS / part, job.out / part, dirs_exist_ok=True)
        if part == "adapter":
            ModelFolder(job.out, ModelFolder.open().base, ModelFolder.open().prompts).save()
        return {}

    return Stage("shipped", part, build, inputs={"part": workspace.shipped(part)})


def fusion(workspace: Workspace, tuned: Data, parts: list[Data], sets: dict[str, Data]) -> Stage:
    """Its output is the whole model folder: the adapter in 16 bits, the other `parts`, and their weights."""

    def build(job: Job) -> dict[str, Any]:
        from safetensors.numpy import load_file, save_file

        from nameguess.training.weights.language_model import fit_language_model

        for data in (tuned, *parts):
            shutil.copytree(data.path, job.out, dirs_exist_ok=True)
        adapter = job.out / "adapter" / "adapter_model.safetensors"
        save_file(
            {name: array.astype("float16") for name, array in load_file(adapter).items()}, adapter, {"format": "pt"}
        )
        adapter.chmod(0o644)
        english = [[table for table in read_sets(data) if not table.is_chinese] for data in sets.values()]
        if not (english := [tables for tables in english if any(any(table.labels) for table in tables)]):
            raise NameguessError("publish.fusion: its sets hold no English label")
        fitted = fit_language_model(ModelFolder.open(job.out), english)
        # An adapter that is tuned for the paper's prompt alone is no judge, and leaves the shipped judge's weights.
        write_weights(job.out / OF_LANGUAGE_MODEL, load_weights(ASSETS / OF_LANGUAGE_MODEL) | fitted)
        return {"sets": [*sets], "fitted": [*fitted]}

    inputs = {"adapter": tuned, **{f"part {i}": data for i, data in enumerate(parts)}, "shipped": workspace.shipped()}
    return Stage("fusion", "", build, inputs=inputs | {f"set {key}": data for key, data in sets.items()})


def _tuning(workspace: Workspace, lora: LoraSettings) -> tuple[LoraSettings, dict[str, Any], dict[str, Data]]:
    if base := workspace.model(lora.base):  # the published model must load from any directory
        lora = lora.model_copy(update={"base": str(Path(lora.base).resolve())})
    return lora, lora.model_dump(exclude={"save_steps"}), base
