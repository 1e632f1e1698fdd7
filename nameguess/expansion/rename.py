"""Rename a data frame's columns to their labels."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeVar, cast

from nameguess.english.labels import polish
from nameguess.errors import NameguessError
from nameguess.expansion.expand import expand
from nameguess.formats.naming import snake_case, unique_names
from nameguess.formats.readers.frames import read_frame, with_names
from nameguess.formats.selection import is_usable
from nameguess.formats.writers.listing import harmless
from nameguess.schema.expansion import SURE, Expansion

Frame = TypeVar("Frame")
Style = Literal["label", "snake"]
NAMED = 8
"""How many of the columns that are left as they are get named."""

_log = logging.getLogger(__name__)


def rename(
    frame: Frame, *, table: str = "", style: Style = "label", min_confidence: float = SURE, **options: Any
) -> Frame:
    """A copy of a pandas, Polars or Arrow table with readable, unique column names.

    `style` is `label` (`Customer Name`) or `snake` (`customer_name`). A column whose label is doubtful keeps its own
    words, in that style, and is logged. `table` is the table's name, which serves as context. The other options are
    those of `expand`.
    """
    expansions = expand(replace(read_frame(frame, depth=1), name=table), **options)
    names = new_names(expansions, style, min_confidence)
    if left := [e for e in expansions if not is_usable(e, min_confidence)]:
        guesses = ", ".join(e.column + f" ({e.label}?)" * (e.label != e.column) for e in left[:NAMED])
        more = f" and {len(left) - NAMED:,} more" if len(left) > NAMED else ""
        said = f"Left {len(left):,} of {len(names):,} names in their own words: {harmless(guesses)}{more}."
        _log.warning("%s Give a glossary, or lower min_confidence.", said)
    return cast(Frame, with_names(frame, names))


def new_names(expansions: Sequence[Expansion], style: Style = "label", min_confidence: float = SURE) -> list[str]:
    """One unique name for each column. No other column takes a name that its owner keeps."""
    if style not in ("label", "snake"):
        raise NameguessError(f"unknown style {style!r}: choose label or snake")
    own = [_styled(_spaced(e.column), style) or e.column for e in expansions]
    wanted = [
        _styled(e.label, style) or name if is_usable(e, min_confidence) else name
        for e, name in zip(expansions, own, strict=True)
    ]
    order = sorted(range(len(wanted)), key=lambda i: wanted[i] != own[i])
    names = dict(zip(order, unique_names(wanted[i] for i in order), strict=True))
    return [names[i] for i in range(len(wanted))]


def _spaced(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _styled(text: str, style: Style) -> str:
    is_shouted = text.isupper() and " " in text
    return snake_case(text) if style == "snake" else polish(text.lower() if is_shouted else text)
