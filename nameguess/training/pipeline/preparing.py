"""The stages that need no GPU, each with what it depends on."""

from collections.abc import Callable
from typing import Any

from nameguess.errors import NameguessError
from nameguess.files import ASSETS
from nameguess.jobs.cluster import dask_client
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.settings import naming_settings
from nameguess.jobs.storage import exists, join, locate
from nameguess.jobs.workspace import Job, Stage, Workspace
from nameguess.training.cleaning.cleaned import TABLES, corpus_headers, corpus_words
from nameguess.training.cleaning.run import clean_corpus
from nameguess.training.datasets.build import build_dataset
from nameguess.training.datasets.files import read_dataset
from nameguess.training.datasets.schemes import Scheme
from nameguess.training.fetch import fetch_city, fetch_gittables, fetch_word_pairs
from nameguess.training.lookup import build_lookup, read_lookup
from nameguess.training.pipeline.profile import CITY, GITTABLES, WIKIPEDIA, Profile
from nameguess.training.translation import translate_headers
from nameguess.training.written import TEXT

FETCHERS = {GITTABLES: fetch_gittables, WIKIPEDIA: fetch_word_pairs, CITY: fetch_city}
ENTRIES = "entries.json"
"""The output of the lookup, the translation and the generator."""

_SCHEMES = {  # the probability that each reads, and the stages whose entries it draws from
    "rule": ("", ()),
    "rtdg": ("p_sub", ("lookup", "candidates")),
    "non_subsequence": ("p_lookup", ("lookup",)),
    "pinyin": ("p_pinyin", ("translations",)),
    "conventional": ("", ("candidates",)),
}


def fetch(workspace: Workspace, profile: Profile, name: str) -> Stage:
    target = join(profile.dask.shared_folder or workspace.store.folder, "downloads", name[1:])
    used = {"zenodo_url", "limit"} if name == GITTABLES else {"github_api_url", "github_raw_url"}
    return Stage(
        "fetch",
        name[1:],
        lambda job: {"files": FETCHERS[name](target, profile.fetch, job.progress)},
        profile.fetch.model_dump(include=used) | {"target": target},
        is_intact=lambda report: all(map(exists, report["files"])),
    )


def clean(profile: Profile, corpus: Data) -> Stage:
    def build(job: Job) -> dict[str, Any]:
        shared = profile.dask.shared_folder
        target = join(shared, "cleaning", job.folder.name) if shared else job.scratch
        with dask_client(profile.dask) as client:
            report = clean_corpus(corpus.locations, target, profile.clean, client, job.progress)
        system, path = locate(target)
        system.get_file(join(path, TABLES), str(job.out / TABLES))
        system.rm(path, recursive=True)
        return report.model_dump()

    return Stage("clean", "", build, profile.clean.model_dump(exclude={"files_per_shard"}), {"corpus": corpus})


def check_cleaned(report: dict[str, Any]) -> None:
    """The later stages would take long to find that they have nothing to learn from."""
    if not report["train"]:
        counts = {"held out for testing": report["test"], **report["dropped"]}
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts.items() if count)
        raise NameguessError(
            f"cleaning left no table to train on ({reasons}): add tables with readable headers, or loosen [clean]"
        )


def lookup(workspace: Workspace, profile: Profile, cleaned: Data) -> Stage:
    def build(job: Job) -> dict[str, Any]:
        report = _ask(workspace, profile, job, build_lookup, corpus_words(cleaned.path))
        entries = read_lookup(job.out / ENTRIES)
        job.keep("lookups", [{"word": word, "short": short} for word in entries for short in entries[word]])
        return report

    return Stage("lookup", "", build, _asked(profile), {"cleaned": cleaned, "shipped": workspace.shipped("lookups")})


def translate(workspace: Workspace, profile: Profile, cleaned: Data) -> Stage:
    def build(job: Job) -> dict[str, Any]:
        return _ask(workspace, profile, job, translate_headers, corpus_headers(cleaned.path))

    return Stage("translate", "", build, _asked(profile), {"cleaned": cleaned})


def dataset(workspace: Workspace, profile: Profile, scheme: Scheme, cleaned: Data, entries: dict[str, Data]) -> Stage:
    probability, drawn = _SCHEMES[scheme]
    used = {name: entries[name] for name in drawn if name in entries}

    def build(job: Job) -> dict[str, Any]:
        files = {name: data.path / ENTRIES for name, data in used.items()}
        report = build_dataset(scheme, cleaned.path, job.out, profile.datasets, **files, progress=job.progress)
        for split in ("train", "test"):
            tables = read_dataset(job.out / f"{split}.jsonl") if getattr(report, f"{split}_tables") else []
            rows: list[dict[str, Any]] = [
                {"split": split, "table_number": number, "table_name": labelled.table.name}
                | {"position": position, "column_name": name, "label": label}
                for number, labelled in enumerate(tables)
                for position, (name, label) in enumerate(zip(labelled.table.names, labelled.labels, strict=True))
            ]
            job.keep("datasets", rows, split)
        return report.model_dump()

    settings = profile.datasets.model_dump(exclude={other for other, _ in _SCHEMES.values()} - {probability})
    inputs = {
        "cleaned": cleaned,
        "shipped": workspace.data(ASSETS / "lookups", TEXT / "headers", TEXT / "pairs"),
        **used,
    }
    return Stage("dataset", scheme, build, settings, inputs)


def _ask(workspace: Workspace, profile: Profile, job: Job, ask: Callable[..., Any], items: list[str]) -> dict[str, Any]:
    """All runs share the answers and take turns at asking, so that nothing is paid for twice."""
    with workspace.store.lock("answers"), naming_settings({"url": "openai.url", "model": "openai.model"}):
        answers = workspace.store.folder / "answers"
        return dict(ask(items, job.out / ENTRIES, answers, profile.openai, job.progress).model_dump())


def _asked(profile: Profile) -> dict[str, Any]:
    return profile.openai.model_dump(exclude={"concurrency", "retries"}) if profile.openai.url else {}
