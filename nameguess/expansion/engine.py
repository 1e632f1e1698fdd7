"""What an engine is, and how options choose one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table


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
