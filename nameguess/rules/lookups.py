"""The shipped lookups: what short forms stand for. They are model-written."""

from dataclasses import dataclass
from functools import cache

from nameguess.files import ASSETS


@dataclass(frozen=True, slots=True)
class Acronym:
    spelling: str
    expansion: str
    kept: bool
    """Whether a readable label normally leaves it as it is, like ID and unlike YTD."""


def _rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (ASSETS / "lookups" / f"{name}.tsv").read_text("utf-8").splitlines()]


@cache
def acronyms() -> dict[str, Acronym]:
    """By lower-case form, without the point of the likes of PM2.5."""
    rows = _rows("acronyms")
    return {form.lower().replace(".", ""): Acronym(form, expansion, use == "keep") for form, expansion, use in rows}


@cache
def abbreviations() -> dict[str, list[str]]:
    """Conventional short forms and their readings, the most common first."""
    return {short: readings.split("|") for short, readings in _rows("abbreviations")}


@cache
def non_subsequences() -> list[tuple[str, str, str]]:
    """(short form, word, kind) for forms whose letters are not all in the word, like `xfer` or `#`."""
    return [(short, word, kind) for short, word, kind in _rows("non_subsequence")]


@cache
def translations() -> dict[str, list[str]]:
    """The English words and short forms that Chinese schemas mix in, with their Chinese, the most common first."""
    return {english: chinese.split("|") for english, chinese in _rows("translations")}
