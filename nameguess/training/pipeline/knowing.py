"""The stages that make the default engine. Each one's output is some parts of a model folder."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from nameguess.errors import NameguessError
from nameguess.evaluation.labelled import labelled_pairs
from nameguess.expansion.ranked import load_language
from nameguess.files import ASSETS
from nameguess.formats.glossary import read_glossary
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.settings import naming_settings
from nameguess.jobs.workspace import Job, Stage, Workspace
from nameguess.models.chat import Chat
from nameguess.ranking.fields import load_fields
from nameguess.ranking.loading import Parts
from nameguess.ranking.ranker import Ranker
from nameguess.ranking.teaching import Teaching
from nameguess.ranking.weights import load_weights, write_weights
from nameguess.schema.table import Table
from nameguess.training.cleaning.cleaned import read_cleaned
from nameguess.training.datasets.files import write_dataset
from nameguess.training.knowledge.build import build_fields
from nameguess.training.knowledge.sources import Source, labelled_table, written_sources
from nameguess.training.knowledge.writing import write_fields
from nameguess.training.pipeline.profile import Profile
from nameguess.training.pipeline.sources import read_lists, read_sets
from nameguess.training.word_pairs import read_word_pairs
from nameguess.training.written import TEXT

UNAWARE = "held out"
"""The label of the lexicons that are built without the held-out fields, to fit the weights against."""


@dataclass(frozen=True)
class Fields:
    """Where the fields of knowledge come from."""

    own: Data
    max_own: int | None
    newly_written: Data | None
    answers: Data
    labelled: dict[str, Data]

    @property
    def inputs(self) -> dict[str, Data]:
        written = {"newly written": self.newly_written} if self.newly_written else {}
        return {"written": self.own, "answers": self.answers, **written, **_prefixed("labelled", self.labelled)}

    def read(self, label: str = "") -> list[Source]:
        own = [written_sources(folder) for folder in sorted(self.own.path.iterdir())]
        sources = [source for each in own for source in each[:: -(-len(each) // (self.max_own or len(each)))]]
        sources += labelled_sources(self.labelled)
        users = [*(written_sources(self.newly_written.path) if self.newly_written else ()), *self._answered()]
        kept = [source for source in sources if label != UNAWARE or not source.is_held_out]
        return [*kept, *(replace(source, key=f"own/{source.key}") for source in users)]

    def held_out(self, language: str) -> list[Source]:
        sources = (source for source in self.read() if source.is_held_out and not source.key.startswith("own/"))
        return [source for source in sources if source.is_chinese == (language == "pinyin")]

    def _answered(self) -> list[Source]:
        sources = []
        for path in map(Path, self.answers.locations):
            tables: dict[str, list[tuple[str, str]]] = defaultdict(list)
            for entry in read_glossary(path):
                tables[entry.table] += [(entry.column, entry.label)] * (not (entry.rejected or entry.description))
            sources.append(Source(path.stem, path.stem, "", [labelled_table(*t) for t in tables.items() if t[1]]))
        return sources


def labelled_sources(sets: dict[str, Data]) -> list[Source]:
    return [Source(key, PurePath(key).name.replace("_", " "), "", read_sets(data), False) for key, data in sets.items()]


def knowledge(workspace: Workspace, profile: Profile) -> Stage:
    settings, openai = profile.knowledge, profile.openai

    def build(job: Job) -> dict[str, Any]:
        with workspace.store.lock("answers"), naming_settings({"url": "openai.url", "model": "openai.model"}):
            chat, replies = Chat(openai.model, openai.url), workspace.store.folder / "answers" / "fields"
            return write_fields(settings.write, settings.tables, chat, job.out, replies, job.progress)

    asked = settings.model_dump(include={"write", "tables"}) | openai.model_dump(include={"url", "model"})
    return Stage("knowledge", "", build, asked)


def lexicon(workspace: Workspace, profile: Profile, cleaned: Data, pairs: Data, fields: Fields, label: str) -> Stage:
    def build(job: Job) -> dict[str, Any]:
        from nameguess.training.english.build import build_lexicon

        word_pairs = [pair for location in pairs.locations for pair in read_word_pairs(location)]
        corpus, sources = [*read_cleaned(cleaned.path, "train")], [s for s in fields.read(label) if not s.is_chinese]
        headers = build_lexicon(corpus, job.out / "lexicon", word_pairs, read_lists(lists.locations), sources)
        return _count_fields("english", sources, corpus, headers, job.out)

    lists = workspace.data(*profile.inputs.lists)
    inputs = {"cleaned": cleaned, "pairs": pairs, "lists": lists, "shipped": _text(workspace), **fields.inputs}
    return Stage("lexicon", label, build, {"max_written": fields.max_own}, inputs)


def chinese(workspace: Workspace, profile: Profile, cleaned: Data, fields: Fields, label: str) -> Stage:
    def build(job: Job) -> dict[str, Any]:
        from nameguess.training.pinyin.background import read_background
        from nameguess.training.pinyin.build import build_chinese_lexicon

        corpus, sources = [*read_cleaned(cleaned.path, "train")], fields.read(label)
        tables = [table for source in sources for table in source.tables]
        headers = build_chinese_lexicon(corpus, job.out / "chinese", tables, read_background(*text.locations))
        return _count_fields("pinyin", [source for source in sources if source.is_chinese], corpus, headers, job.out)

    text = workspace.data(*profile.inputs.chinese_text)
    inputs = {"cleaned": cleaned, "text": text, "shipped": _text(workspace), **fields.inputs}
    return Stage("chinese", label, build, {"max_written": fields.max_own}, inputs)


def suitability(workspace: Workspace, profile: Profile, cleaned: Data, lexicon: Data) -> Stage:
    """It learns nothing from the fields, whose labels have no values and would crowd the corpus out."""
    settings = profile.suitability

    def build(job: Job) -> dict[str, Any]:
        from nameguess.training.suitability.train import train_suitability

        corpus, target = read_cleaned(cleaned.path, "train"), job.out / "suitability"
        return train_suitability(corpus, lexicon.path / "lexicon", target, settings, job.progress)

    inputs = {"cleaned": cleaned, "lexicon": lexicon, "shipped": _text(workspace)}
    return Stage("suitability", "", build, settings.model_dump(), inputs | workspace.model(settings.encoder))


def weights(name: str, aware: list[Data], unaware: list[Data], fields: Fields, sets: dict[str, Data]) -> Stage:
    """`aware` holds the parts of the model for one language, and `unaware` those without the held-out fields."""

    def build(job: Job) -> dict[str, Any]:
        from nameguess.training.weights.ranking import fit_ranking, gather_trials

        ours, theirs = [s for s in labelled_sources(sets) if s.is_chinese == (name == "pinyin")], fields.held_out(name)
        if not (trials := [*gather_trials(ours, _ranker(name, aware), theirs, _ranker(name, unaware))]):
            raise NameguessError(f"there is no {name} label to fit on: add a set to publish.fusion, or more fields")
        write_weights(job.out / "weights" / name, fit_ranking(trials))
        return {"sets": len(ours), "held-out fields": len(theirs), "labels": sum(int(t.counted.sum()) for t in trials)}

    parts = {f"part {i}": data for i, data in enumerate([*aware, *unaware])}
    return Stage("weights", name, build, inputs=parts | fields.inputs | _prefixed("set", sets))


def contested(profile: Profile, unaware: list[Data], fitted: Data, fields: Fields) -> Stage:
    most = profile.knowledge.contested

    def build(job: Job) -> dict[str, Any]:
        from nameguess.training.datasets.contested import contested_tables

        ranker = replace(_ranker("english", unaware), weights=load_weights(fitted.path / "weights" / "english"))
        write_dataset(job.out / "train.jsonl", tables := [*contested_tables(fields.held_out("english"), ranker, most)])
        return {"train_tables": len(tables), "columns": len(labelled_pairs(tables))}

    parts = {f"part {i}": data for i, data in enumerate([*unaware, fitted])}
    return Stage("contested", "", build, {"columns": most}, parts | fields.inputs)


def _ranker(name: str, parts: list[Data]) -> Ranker:
    part = _overlay(*(data.path for data in parts))
    return Ranker(language := load_language(part, name), load_fields(part(f"fields/{name}")), Teaching(language), {})


def _count_fields(
    name: str, sources: list[Source], corpus: list[tuple[str, Table]], headers: dict[str, float], out: Path
) -> dict[str, int]:
    from nameguess.training.knowledge.corpus import corpus_sources

    language = load_language(_overlay(out), name)
    return build_fields(language, [*sources, *corpus_sources(language, corpus)], headers, out / "fields" / name)


def _overlay(*folders: Path) -> Parts:
    return lambda name: next((folder / name for folder in folders if (folder / name).exists()), ASSETS / name)


def _text(workspace: Workspace) -> Data:
    return workspace.data(ASSETS / "lookups", TEXT / "headers", TEXT / "pairs", TEXT / "zh")


def _prefixed(prefix: str, sets: dict[str, Data]) -> dict[str, Data]:
    return {f"{prefix} {name}": data for name, data in sets.items()}
