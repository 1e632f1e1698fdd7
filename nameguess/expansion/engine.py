"""What an engine is, and the options that choose one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from nameguess.errors import NameguessError
from nameguess.models.folder import MANIFEST
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

ENGINES = ("lexicon", "local", "vllm", "openai", "few-shot")
DECODERS = ("greedy", "beam", "autobeam")
LANGUAGES = ("auto", "en", "zh")
BUDGET = 1_000_000


class Engine(Protocol):
    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        """For each table in order, as soon as it is done, one guess per column."""
        ...


@dataclass(frozen=True)
class EngineOptions:
    engine: str = ""
    """By default `lexicon`; or `local`, for a decoder or a model that is no model folder."""
    model: str | None = None
    decoder: str | None = None
    url: str | None = None
    send_values: bool = False
    language: str = "auto"
    context: str = ""
    """A few words on what the schema is about."""
    budget: int = BUDGET
    """The most tokens that the `openai` engine may spend."""
    answers: str | None = None
    """A glossary that is read, and in which new answers are saved."""

    def __post_init__(self) -> None:
        if not self.engine:
            is_language_model = self.model and not (Path(self.model).expanduser() / MANIFEST).exists()
            object.__setattr__(self, "engine", "local" if self.decoder or is_language_model else "lexicon")
        remote = self.engine in ("vllm", "openai", "few-shot")
        if self.engine not in ENGINES:
            raise NameguessError(f"unknown engine {self.engine!r}: choose from {', '.join(ENGINES)}")
        if self.decoder not in (None, *DECODERS):
            raise NameguessError(f"unknown decoder {self.decoder!r}: choose from {', '.join(DECODERS)}")
        if self.language not in LANGUAGES:
            raise NameguessError(f"unknown language {self.language!r}: choose from {', '.join(LANGUAGES)}")
        if self.decoder and self.engine not in ("local", "vllm"):
            raise NameguessError(f"--decoder works with --engine local or vllm, not {self.engine}")
        if self.language != "auto" and (self.decoder or self.engine in ("vllm", "few-shot")):
            raise NameguessError("--language works with --engine local, lexicon or openai, and without --decoder")
        if self.url and not remote:
            raise NameguessError(f"--url works with --engine vllm, openai or few-shot, not {self.engine}")

    @property
    def guessing(self) -> "EngineOptions":
        """The `openai` engine starts from the default engine's guesses."""
        return replace(self, engine="lexicon", model=None, url=None) if self.engine == "openai" else self
