"""The dictionary flow's settings."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from nameguess.abbreviation import SEARCH_RATE, TRUSTED
from nameguess.jobs.settings import Seed, Settings, Share
from nameguess.store.searches import SearchOptions

STAGES = ("abbreviator", "measure", "dictionary")


class Training(Settings):
    folds: Annotated[int, Field(ge=2)] = 4
    """The networks learn from candidates that were proposed by a CRF that had not seen their fold."""
    written: bool = True
    """Whether to learn the model-written pairs of `training/text/abbreviations` too."""
    written_weight: PositiveFloat = 0.3
    """What one of them counts for in the ranker, beside a given pair."""
    crf_l2: PositiveFloat = 2.0
    crf_iterations: PositiveInt = 40
    traits_l2: PositiveFloat = 4.0
    networks: PositiveInt = 3
    epochs: PositiveInt = 10
    seed: Seed = 0


class DictionarySettings(Settings):
    data: str | None = None
    name: str = Field("default", pattern=r"^\w[\w.-]*$")
    """The dictionary's name in the store, and its folder of exports."""
    full_forms: str
    train: str | None = None
    """Known pairs. Without them, the shipped model builds the dictionary."""
    test: str | None = None
    folds: Annotated[int, Field(ge=0)] = 10
    """Cross-validation on `train`; 0 skips it."""
    corpus: tuple[str, ...] = ()
    search_url: str | None = None
    search_rate: PositiveFloat = SEARCH_RATE
    min_confidence: Share = TRUSTED
    training: Training = Field(default_factory=Training)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        files = [("full_forms", self.full_forms), ("train", self.train), ("test", self.test)]
        for name, path in [*files, *(("corpus", path) for path in self.corpus)]:
            if path is not None and not Path(path).exists():
                raise ValueError(f"{name}: {path} does not exist")
        if self.test and not self.train:
            raise ValueError("test needs train, which the baselines learn from")
        if self.folds == 1:
            raise ValueError("folds: give 0, or 2 or more")
        self.search_options()
        return self

    def search_options(self) -> SearchOptions:
        return SearchOptions(tuple(map(Path, self.corpus)), self.search_url, self.search_rate)
