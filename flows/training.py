"""From a corpus to a tuned, scored and published model."""

from collections.abc import Iterable
from dataclasses import dataclass

from prefect.deployments import run_deployment

from flows import form
from flows.settings import load_profile
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Row
from nameguess.training.pipeline import knowing, preparing, tuning
from nameguess.training.pipeline.profile import CONTESTED, DATASETS, Profile
from nameguess.training.pipeline.publishing import Publication, current_model
from nameguess.training.pipeline.scoring import leads, score
from nameguess.training.pipeline.sources import Sources
from nameguess.training.pipeline.systems import compared_systems, default_engine
from nameguess.training.written import TEXT
from tasks.runs import platform_flow, recorded
from tasks.stages import complete, publish, results


@dataclass(frozen=True)
class Prepared:
    sources: Sources
    cleaned: Data
    pairs: Data
    entries: dict[str, Data]
    fields: knowing.Fields
    parts: dict[str, list[list[Data]]]
    """By language: its parts of the model and, if weights are fitted, the same without the held-out fields."""


@platform_flow
def pipeline(
    profile: form.TrainingProfile = "demo", settings: form.TrainingChanges = (), force: form.TrainingStages = ()
) -> tuple[list[Row], Publication]:
    """Run every stage that is not finished yet, from fetching to publishing."""
    config = load_profile("pipeline", profile, settings, force)
    with recorded(profile, config, force) as work:
        ready = _prepare(work, config)
        sources, cleaned = ready.sources, ready.cleaned

        entries = ready.entries
        if "rtdg" in config.schemes:
            generator = complete(work, tuning.generator(work, config, ready.pairs))
            entries |= {"candidates": complete(work, tuning.candidates(config, generator, cleaned))}
        for scheme in config.schemes:
            sources.made[f"@{scheme}"] = complete(work, preparing.dataset(work, config, scheme, cleaned, entries))
        tests = sources.labelled(config.evaluation.tests, "test")
        fitting = sources.labelled(config.publish.fusion, "test")

        parts = [part for aware, *_ in ready.parts.values() for part in aware]
        for language, (aware, unaware) in ready.parts.items() if config.knowledge.fit else ():
            parts.append(complete(work, knowing.weights(language, aware, unaware, ready.fields, fitting)))
            if language == "english" and CONTESTED in config.labelled_sets:
                sources.made[CONTESTED] = complete(work, knowing.contested(config, unaware, parts[-1], ready.fields))
        adapters: dict[str, Data] = {
            name: complete(work, tuning.lora(work, config, name, sources.labelled(sets)))
            for name, sets in config.adapters.items()
        }
        tuned = adapters.get(config.publish.adapter) or complete(work, tuning.shipped(work, "adapter"))
        model = complete(work, tuning.fusion(work, tuned, parts, fitting))

        scored = {
            (system.name, name): complete(work, score(system, name, test))
            for system in compared_systems(work, config, adapters, model)
            for name, test in tests.items()
        }
        published = publish(work, config, model, sources.labelled([config.publish.validation]))
        return results(work, published, leads(scored)), published


@platform_flow
def prepare(
    profile: form.TrainingProfile = "demo",
    settings: form.TrainingChanges = (),
    force: form.TrainingStages = (),
    then: form.NextDeployment = "",
) -> None:
    """Run the stages that need no GPU."""
    config = load_profile("prepare", profile, settings, force)
    with recorded(profile, config, force) as work:
        _prepare(work, config)
        results(work)
    if then:
        run_deployment(then, parameters={"profile": profile, "settings": settings}, timeout=0, as_subflow=False)


@platform_flow
def evaluate(
    profile: form.TrainingProfile = "demo", settings: form.TrainingChanges = (), force: form.TrainingStages = ()
) -> list[Row]:
    """Score the current model and the shipped one on the profile's fixed labelled sets."""
    config = load_profile("evaluate", profile, settings, force)
    with recorded(profile, config, force) as work:
        fixed = [name for name in config.evaluation.tests if name not in DATASETS]
        sources = _fetch(work, config, [*fixed, config.publish.validation])
        validation = sources.labelled([config.publish.validation])
        tests = sources.labelled(fixed) | {f"validation: {name}": data for name, data in validation.items()}
        version, current = current_model(work)
        for system in [current] if version == "shipped" else [current, default_engine(work, "shipped", None)]:
            for name, test in tests.items():
                complete(work, score(system, name, test))
        return results(work)


def _prepare(work: Workspace, config: Profile) -> Prepared:
    inputs = config.inputs
    sources = _fetch(work, config, [*inputs.corpus, inputs.word_pairs, *config.labelled_sets])
    pairs = sources.files(inputs.word_pairs)
    cleaned = complete(work, preparing.clean(config, sources.files(*inputs.corpus)))
    preparing.check_cleaned(cleaned.report)
    entries: dict[str, Data] = {
        "lookup": complete(work, preparing.lookup(work, config, cleaned)),
        "translations": complete(work, preparing.translate(work, config, cleaned)),
    }
    written = complete(work, knowing.knowledge(work, config)) if config.knowledge.write else None
    own, answers = work.data(TEXT / "fields"), work.data(*config.knowledge.answers)
    fields = knowing.Fields(own, config.knowledge.max_written, written, answers, sources.labelled(inputs.labelled))
    labels = ["", knowing.UNAWARE] if config.knowledge.fit else [""]
    english: list[Data] = [
        complete(work, knowing.lexicon(work, config, cleaned, pairs, fields, each)) for each in labels
    ]
    training = knowing.suitability(work, config, cleaned, english[0])
    network = complete(work, training if config.suitability.train else tuning.shipped(work, "suitability"))
    parts = {"english": [[lexicon, network] for lexicon in english]}
    if inputs.chinese_text:
        parts["pinyin"] = [[complete(work, knowing.chinese(work, config, cleaned, fields, each))] for each in labels]
    return Prepared(sources, cleaned, pairs, entries, fields, parts)


def _fetch(work: Workspace, config: Profile, names: Iterable[str]) -> Sources:
    public = [name for name in dict.fromkeys(names) if name in preparing.FETCHERS]
    return Sources(work, {name: complete(work, preparing.fetch(work, config, name)) for name in public})
