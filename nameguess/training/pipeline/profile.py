"""Everything that a run of the pipeline can be told.

Where data is wanted, a setting holds a path, an fsspec URL, or `@name` for data that the pipeline fetches or makes.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from nameguess.errors import NameguessError
from nameguess.jobs.cluster import DaskSettings
from nameguess.jobs.settings import Settings
from nameguess.models.folder import DEFAULT_BASE
from nameguess.training.asking import AskSettings
from nameguess.training.cleaning.rules import CleanSettings
from nameguess.training.datasets.schemes import DatasetSettings, Scheme
from nameguess.training.fetch import FetchSettings, Url
from nameguess.training.generator import GeneratorSettings
from nameguess.training.knowledge.settings import KnowledgeSettings
from nameguess.training.lora.settings import LoraSettings
from nameguess.training.suitability.settings import SuitabilitySettings

STAGES = (
    "fetch",
    "clean",
    "lookup",
    "translate",
    "generator",
    "candidates",
    "dataset",
    "knowledge",
    "lexicon",
    "suitability",
    "chinese",
    "weights",
    "contested",
    "lora",
    "fusion",
    "score",
)
GITTABLES, WIKIPEDIA, CITY, SHIPPED = "@gittables", "@wikipedia", "@city", "@shipped"
CONTESTED = "@contested"
DATASETS = (*(f"@{scheme}" for scheme in get_args(Scheme)), CONTESTED)


class Inputs(Settings):
    corpus: tuple[str, ...] = Field(min_length=1)
    word_pairs: str
    lists: tuple[str, ...] = ()
    """Abbreviation lists for the lexicon: a short form, a tab and its meaning on each line."""
    labelled: tuple[str, ...] = ()
    """Labelled sets that the lexicon learns from. Each becomes a field."""
    chinese_text: tuple[str, ...] = ()
    """Chinese text for the Chinese lexicon, a document or a term on each line. Without any, the shipped one is kept."""


class Generator(Settings):
    lora: LoraSettings
    sampling: GeneratorSettings = GeneratorSettings.model_validate({})


class Baseline(Settings):
    url: Url | None = None
    """An OpenAI-compatible endpoint. Without one, the model runs on this machine."""
    model: str | None = None
    """By default, the untuned base model."""


class Evaluation(Settings):
    tests: tuple[str, ...] = Field(min_length=1)
    """Each file of a folder is a test set of its own."""
    decoders: tuple[Literal["greedy", "beam", "autobeam"], ...] = ("greedy", "beam", "autobeam")
    vllm_url: Url | None = None
    """Decode on this vLLM server, not in the flow's own process."""
    baseline: Baseline | Literal[False] = Baseline()
    send_values: bool = False
    """Whether a server on another machine may see cell values."""


class Publishing(Settings):
    adapter: str
    """One of `adapters`, or `@shipped` to keep the package's."""
    fusion: tuple[str, ...] = Field(min_length=1)
    """The labelled sets that the weights and the calibration are fitted on."""
    validation: str
    """Labelled sets that nothing learns from. To be promoted, a model must clearly beat the current one on them."""
    promote: bool = False


class Profile(Settings):
    data: str | None = None
    base: str = DEFAULT_BASE
    needs_gpu: bool = False
    inputs: Inputs
    fetch: FetchSettings = FetchSettings()
    dask: DaskSettings = Field(default_factory=DaskSettings)
    clean: CleanSettings = CleanSettings()
    openai: AskSettings = AskSettings.model_validate({})
    generator: Generator
    datasets: DatasetSettings = DatasetSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    suitability: SuitabilitySettings = SuitabilitySettings()
    lora: LoraSettings
    adapters: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Each adapter's name, and the sets that it is tuned on."""
    evaluation: Evaluation
    publish: Publishing

    @property
    def labelled_sets(self) -> list[str]:
        tuning = (name for names in self.adapters.values() for name in names)
        return [*self.inputs.labelled, *tuning, *self.publish.fusion, self.publish.validation, *self.evaluation.tests]

    @property
    def schemes(self) -> list[Scheme]:
        """The data sets that some setting names."""
        return [scheme for scheme in get_args(Scheme) if f"@{scheme}" in self.labelled_sets]

    @model_validator(mode="before")
    @classmethod
    def _share_base(cls, values: dict[str, Any]) -> dict[str, Any]:
        """`base` is the model of both kinds of tuning, unless one names its own."""

        def with_base(section: Any) -> Any:
            lora = section.get("lora", {}) if isinstance(section, dict) else None
            return section | {"lora": {"base": base, **lora}} if isinstance(lora, dict) else section

        base = values.get("base", DEFAULT_BASE)
        return dict(with_base(values), generator=with_base(values.get("generator", {})))

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        _check_names("inputs.corpus", self.inputs.corpus, [GITTABLES])
        _check_names("inputs.word_pairs", [self.inputs.word_pairs], [WIKIPEDIA])
        _check_names("inputs", [*self.inputs.lists, *self.inputs.labelled, *self.inputs.chinese_text], [])
        _check_names("publish.validation, which must stay fixed", [self.publish.validation], [CITY])
        _check_names("a labelled set", self.labelled_sets, [CITY, *DATASETS])
        if self.knowledge.write and not self.openai.url:
            raise ValueError("knowledge.write: it needs a model to write; set openai.url")
        if CONTESTED in (*self.publish.fusion, *self.evaluation.tests):
            raise ValueError(f"{CONTESTED} is only for adapters: choose another set to fit or to test on")
        if CONTESTED in self.labelled_sets and not self.knowledge.fit:
            raise ValueError(f"adapters: {CONTESTED} needs knowledge.fit=true")
        if not all(self.adapters.values()):
            raise ValueError("adapters: each needs at least one set to be tuned on")
        if self.publish.adapter not in (*self.adapters, SHIPPED):
            raise ValueError(f"publish.adapter: choose from {', '.join([*self.adapters, SHIPPED])}")
        if both := {*self.publish.fusion} & {*self.evaluation.tests}:
            raise ValueError(f"publish.fusion: {min(both)} is also a test set; choose another")
        learned = [*self.inputs.labelled, *self.adapters.get(self.publish.adapter, ()), *self.publish.fusion]
        held_out = Path(self.publish.validation).resolve()
        paths = (Path(name).resolve() for name in learned)
        if any(held_out.is_relative_to(path) or path.is_relative_to(held_out) for path in paths):
            raise ValueError("publish.validation: the model also learns from it; choose a set that is held out")
        return self


def _check_names(setting: str, values: Iterable[str], known: list[str]) -> None:
    for value in values:
        if not value or (value.startswith("@") and value not in known):
            raise ValueError(f"{setting}: {value!r} is not {' or '.join(['a path', *known])}")


def check_forced(profile: Profile, force: Iterable[str]) -> None:
    """A stage's name forces all of its kind, and a title such as `lora: rule` only that one."""
    titles = [*(f"dataset: {scheme}" for scheme in profile.schemes), *(f"lora: {name}" for name in profile.adapters)]
    for name in force:
        if name not in (*STAGES, *titles):
            raise NameguessError(f"cannot force {name!r}: choose from {', '.join([*STAGES, *titles])}")
