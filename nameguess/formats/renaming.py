"""New names for a data frame's columns."""

from collections.abc import Sequence
from typing import Literal

from nameguess.errors import NameguessError
from nameguess.formats.naming import snake_case, unique_names
from nameguess.formats.selection import is_usable
from nameguess.schema.expansion import SURE, Expansion

Style = Literal["label", "snake"]


def new_names(expansions: Sequence[Expansion], style: Style = "label", min_confidence: float = SURE) -> list[str]:
    """One unique name for each column. A column without a usable label keeps its name, and nobody else takes it."""
    if style not in ("label", "snake"):
        raise NameguessError(f"unknown style {style!r}: choose label or snake")
    wanted = [
        (e.label if style == "label" else snake_case(e.label)) or e.column if is_usable(e, min_confidence) else e.column
        for e in expansions
    ]
    order = sorted(range(len(wanted)), key=lambda i: wanted[i] != expansions[i].column)
    names = dict(zip(order, unique_names(wanted[i] for i in order), strict=True))
    return [names[i] for i in range(len(wanted))]
