"""Find the data that a profile's settings name, and check it before any work starts."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import urlsplit

from nameguess.errors import NameguessError, first_line
from nameguess.evaluation.labelled import LabelledTable
from nameguess.formats.readers.delimited import all_rows
from nameguess.formats.readers.text import decode, naming_errors
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.storage import files_under, reading
from nameguess.jobs.workspace import Output, Workspace
from nameguess.models.hub import check_reachable
from nameguess.training.datasets.files import read_dataset
from nameguess.training.pipeline.profile import DATASETS, Profile
from nameguess.training.word_pairs import read_word_pairs


@dataclass(frozen=True)
class Sources:
    workspace: Workspace
    made: dict[str, Output]
    """By `@name`: the fetches and data sets so far."""

    def files(self, *names: str) -> Data:
        return self.workspace.data(*(place for name in names for place in self._places(name)))

    def labelled(self, names: Iterable[str], split: str = "train") -> dict[str, Data]:
        """The sets by name. `split` picks the side of a data set; each file of a folder is a set of its own."""
        sets: dict[str, Data] = {}
        for name in names:
            if name in DATASETS:
                if not self.made[name].report[f"{split}_tables"]:
                    raise NameguessError(f"{name} has no {split} table: use a larger corpus, or leave {name} out")
                found = {name[1:]: [str(self.made[name].path / f"{split}.jsonl")]}
            elif name in self.made:
                found = {name[1:]: self._places(name)}
            else:
                found = {PurePath(key).with_suffix("").as_posix(): [url] for key, url in _set_files(name).items()}
            for key, places in found.items():
                sets[f"{name}:{key}" if key in sets else key] = self.workspace.data(*places)
        return sets

    def _places(self, name: str) -> list[str]:
        return self.made[name].report["files"] if name in self.made else [name]


def read_sets(*sets: Data) -> list[LabelledTable]:
    return [table for data in sets for location in data.locations for table in read_dataset(location)]


def read_lists(locations: Iterable[str]) -> list[tuple[str, str]]:
    """Short forms with their meanings, from the first two fields of TSV and CSV files."""
    pairs = []
    for location in locations:
        files = [file for file in files_under(location) if file.name.lower().endswith((".tsv", ".csv"))]
        if not files:
            raise NameguessError(f"{location}: no abbreviation list (.tsv or .csv) there")
        for file in files:
            with reading(file.url) as stream, naming_errors(file.url):
                rows = [[cell.strip() for cell in row if cell.strip()] for row in all_rows(decode(stream.read()))]
            if not (found := [(row[0], row[1]) for row in rows if len(row) > 1]):
                raise NameguessError(f"{file.url}: no line has a short form, a tab and its meaning")
            pairs += found
    return pairs


def check_inputs(profile: Profile, flow: str) -> None:
    """Refuse a profile whose files, key or GPU are missing. Each flow answers only for what it uses."""
    inputs, baseline = profile.inputs, profile.evaluation.baseline
    if flow == "pipeline" and profile.needs_gpu:
        from nameguess.models.runtime import torch

        if not torch.cuda.is_available():
            raise NameguessError(
                "this profile needs a GPU, and there is none: its CPU stages are `python -m flows prepare`"
            )
    measured = [profile.publish.validation, *profile.evaluation.tests]
    for name in _paths(measured if flow == "evaluate" else profile.labelled_sets):
        for url in _set_files(name).values():
            read_dataset(url)
    if flow == "evaluate":
        return
    read_lists(inputs.lists)
    for name in _paths([*inputs.corpus, *inputs.chinese_text]):
        if not files_under(name):
            raise NameguessError(f"{name}: the folder is empty")
    for name in _paths([inputs.word_pairs]):
        read_word_pairs(name)
    for base in {profile.lora.base, profile.generator.lora.base} if flow == "pipeline" else ():
        _check_model("base", base)
    _check_model("suitability.encoder", profile.suitability.encoder)
    for endpoint in (profile.openai.url, baseline.url if baseline and flow == "pipeline" else None):
        if endpoint and urlsplit(endpoint).hostname == "api.openai.com" and not os.environ.get("OPENAI_API_KEY"):
            raise NameguessError(f"the profile names {endpoint}: set OPENAI_API_KEY, or unset that url")


def _check_model(setting: str, name: str) -> None:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if Path(name, "config.json").is_file():
        return
    try:
        if not isinstance(try_to_load_from_cache(name, "config.json"), str):
            check_reachable(name)
            hf_hub_download(name, "config.json")
    except (OSError, ValueError, NameguessError) as error:
        raise NameguessError(
            f"{setting}: {name} is not a model's folder, and Hugging Face does not give it: {first_line(error)}"
        ) from error


def _paths(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if not name.startswith("@")]


def _set_files(location: str) -> dict[str, str]:
    files = files_under(location)
    if not (sets := {f.name: f.url for f in files if len(files) == 1 or f.name.endswith((".jsonl", ".json"))}):
        raise NameguessError(f"{location}: no labelled set (.jsonl) there")
    return sets
