"""What an engine is, and the options that choose one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from nameguess.errors import NameguessError
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

ENGINES = ("lexicon", "local", "vllm", "openai")
DECODERS = ("greedy", "beam", "autobeam")
LANGUAGES = ("auto", "en", "zh")


class Engine(Protocol):
    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        """For each table in order, as soon as it is done, one guess per column."""
        ...


@dataclass(frozen=True)
class EngineOptions:
    engine: str = "local"
    model: str | None = None
    decoder: str | None = None
    url: str | None = None
    send_values: bool = False
    language: str = "auto"

    def __post_init__(self) -> None:
        remote = self.engine in ("vllm", "openai")
        if self.engine not in ENGINES:
            raise NameguessError(f"unknown engine {self.engine!r}: choose from {', '.join(ENGINES)}")
        if self.decoder not in (None, *DECODERS):
            raise NameguessError(f"unknown decoder {self.decoder!r}: choose from {', '.join(DECODERS)}")
        if self.language not in LANGUAGES:
            raise NameguessError(f"unknown language {self.language!r}: choose from {', '.join(LANGUAGES)}")
        if self.decoder and self.engine not in ("local", "vllm"):
            raise NameguessError(f"--decoder works with --engine local or vllm, not {self.engine}")
        if self.language != "auto" and (self.decoder or remote):
            raise NameguessError("--language works with --engine local or lexicon, and without --decoder")
        if self.url and not remote:
            raise NameguessError(f"--url works with --engine vllm or openai, not {self.engine}")
