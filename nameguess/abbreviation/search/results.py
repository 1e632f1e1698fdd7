"""The search interface."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

TOP = 20
"""How many results of each search are read."""

_UNSEEN = re.compile(r"[\s\"'“”‘’「」『』《》]+")


class Results(NamedTuple):
    hits: int
    titles: list[str]
    snippets: list[str]


Search = Callable[[tuple[str, ...]], Results]
"""Finds the pages that have all of some exact phrases. A search that fails raises; it never gives no hits."""


def folded(text: str) -> str:
    """Text as it is compared: half-width, in lower case, and without spaces or quotation marks."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", text).lower())


def storable(text: object) -> str:
    """Without the lone surrogates and zeros that JSON allows and databases do not."""
    return str(text or "").encode(errors="replace").decode().replace("\0", " ")
