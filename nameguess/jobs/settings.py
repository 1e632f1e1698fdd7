"""What all stages share: the kind of their settings, of their reports and of their progress callback."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from nameguess.errors import NameguessError
from nameguess.formats.sql.urls import HIDDEN, redact

Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]

Progress = Callable[[int, int], None]
"""Told how much is done, and out of how much."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Report(BaseModel):
    model_config = ConfigDict(frozen=True)


@contextmanager
def naming_settings(by_option: Mapping[str, str]) -> Iterator[None]:
    """The library's errors advise on the command's options, such as `--url`. A flow has settings in their place."""
    try:
        yield
    except NameguessError as error:
        error.args = (with_settings(str(error), by_option),)
        raise


def with_settings(message: str, by_option: Mapping[str, str]) -> str:
    return re.sub(r"(?<!\S)--(\w[\w-]*)", lambda m: f"`{by_option[m[1]]}`" if m[1] in by_option else m[0], message)


def without_secrets(text: str) -> str:
    """A setting as it may be shown: without a URL's password, or the value of a key such as `openai.api_key`."""
    return re.sub(r"(?is)((?:password|passwd|pwd|secret|token|api_?key)\s*=\s*).+", rf"\1{HIDDEN}", redact(text))


def ignore(done: int, total: int) -> None:
    pass


def digest(*parts: object) -> str:
    """A key for plain values that is the same in every process."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
