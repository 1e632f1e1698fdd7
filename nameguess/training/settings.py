"""What all stages share: the kind of their settings, of their reports and of their progress callback."""

import hashlib
from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]

Progress = Callable[[int, int], None]
"""Told how much is done, and out of how much."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Report(BaseModel):
    model_config = ConfigDict(frozen=True)


def ignore(done: int, total: int) -> None:
    pass


def digest(*parts: object) -> str:
    """A key for plain values that is the same in every process."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
