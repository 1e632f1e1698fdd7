"""The flows' parameters, as the run form of Prefect's UI shows them."""

from types import GenericAlias
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from flows.settings import shipped_profiles
from nameguess.catalog.settings import CatalogSettings
from nameguess.training.abbreviation import settings as dictionary
from nameguess.training.pipeline import profile as training


def _profile(kind: Any) -> Any:
    shipped = shipped_profiles(kind)
    return Annotated[
        Annotated[Literal[*shipped], Field(title="Shipped")] | Annotated[str, Field(title="Your own file")],
        Field(description=f"The settings to start from: {', '.join(shipped)}, or the path of a TOML file."),
    ]


def _settings(example: str) -> Any:
    description = (
        f"Changes to the profile, one KEY=VALUE an item, such as {example}. An empty value brings back the default. "
        "They are stored and shown, so passwords and keys belong in the worker's environment."
    )
    return Annotated[tuple[str, ...], Field(description=description)]


def _stages(names: tuple[str, ...], title: str) -> Any:
    choices = GenericAlias(tuple, (Literal[*names], ...))
    return Annotated[
        Annotated[choices, Field(title="Stages")] | Annotated[tuple[str, ...], Field(title="By title")],
        Field(description=f"Stages to do again from scratch, finished or not. A title such as {title} names just one."),
    ]


if TYPE_CHECKING:
    TrainingProfile = str
    CatalogProfile = str
    DictionaryProfile = str
    TrainingChanges = tuple[str, ...]
    CatalogChanges = tuple[str, ...]
    DictionaryChanges = tuple[str, ...]
    TrainingStages = tuple[str, ...]
    DictionaryStages = tuple[str, ...]
else:
    TrainingProfile = _profile(training.Profile)
    CatalogProfile = _profile(CatalogSettings)
    DictionaryProfile = _profile(dictionary.DictionarySettings)
    TrainingChanges = _settings('data=/path/to/folder, lora.rank=16 or inputs.corpus=["exports"]')
    CatalogChanges = _settings('glossary=terms.csv or sources=[{name="shop", url_variable="SHOP_URL"}]')
    DictionaryChanges = _settings("full_forms=/path/to/list.txt")
    TrainingStages = _stages(training.STAGES, "lora: rule")
    DictionaryStages = _stages(dictionary.STAGES, "measure: test")

NextDeployment = Annotated[str, Field(description="A deployment that goes on from there, such as pipeline/paper-gpu.")]
