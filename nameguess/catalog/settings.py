"""Which sources the catalog scans, and how it labels them."""

import os
from pathlib import Path
from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from nameguess.errors import NameguessError
from nameguess.expansion.engine import BUDGET, EngineOptions
from nameguess.formats.headings import parse_fields
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.dialects import script_dialect
from nameguess.jobs.cluster import DaskSettings
from nameguess.jobs.settings import Settings, naming_settings

OPTIONS = {name: name for name in ("engine", "model", "decoder", "url", "encoding", "dialect", "header")}
"""The options of `nameguess expand` that errors name, and the settings that stand for them."""
OPTIONS["no-sample"] = "sample = false"
OPTIONS["glossary-fields"] = "glossary_fields"


class Source(Settings):
    name: str = Field(min_length=1)
    location: str | None = None
    """Anything that `nameguess expand` reads, except a URL with a password."""
    url_variable: str | None = Field(None, pattern=r"^[A-Za-z_]\w*$")
    """The environment variable that holds the URL."""
    schemas: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    dialect: str | None = None
    encoding: str | None = None
    header: int | str | None = None
    sample: bool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.location) == bool(self.url_variable):
            raise ValueError("give either location or url_variable")
        if self.dialect:
            script_dialect(self.dialect)
        self.read_options()
        return self

    def address(self) -> str:
        """It may hold a password: never log or store it."""
        if address := self.location or os.environ.get(self.url_variable or ""):
            return address
        raise NameguessError(f"{self.url_variable} is not set: export it before `make up`, or where the flow runs")

    def read_options(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.dialect, self.schemas, self.tables, self.sample, self.header)


class CatalogSettings(Settings):
    sources: tuple[Source, ...] = Field(min_length=1)
    engine: str = ""
    model: str | None = None
    decoder: str | None = None
    url: str | None = None
    send_values: bool = False
    language: str = "auto"
    context: str = ""
    budget: NonNegativeInt = BUDGET
    """The most tokens that the `openai` engine may spend on one batch."""
    glossary: str | None = None
    glossary_fields: str | None = None
    keep_missing_days: int = Field(30, ge=0, le=36500)
    """How long a column that is no longer found keeps its label."""
    batch_columns: PositiveInt = 5000
    """A Dask task takes whole tables until it has this many columns."""
    dask: DaskSettings = Field(default_factory=DaskSettings)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if len({source.name for source in self.sources}) < len(self.sources):
            raise ValueError("sources: two have the same name")
        if self.glossary and not Path(self.glossary).is_file():
            raise ValueError(f"glossary: {self.glossary} is not a file")
        with naming_settings(OPTIONS):
            self.engine_options()
            parse_fields(self.glossary_fields)
        return self

    def engine_options(self) -> EngineOptions:
        """A model folder is pinned, so that a promotion during the run does not change it."""
        model = str(Path(self.model).resolve()) if self.model and Path(self.model).is_dir() else self.model
        return EngineOptions(
            self.engine, model, self.decoder, self.url, self.send_values, self.language, self.context, self.budget
        )
