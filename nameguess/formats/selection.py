"""Which labels are good enough to be written into a schema."""

from collections.abc import Iterable
from dataclasses import replace

from nameguess.formats.comments import marked
from nameguess.formats.naming import snake_case
from nameguess.schema.expansion import SURE, Expansion

REJECTED = "rejected"
"""The source of a label that a reviewer turned down."""

NOISE = "the guess only repeats the name"


def is_reviewed(expansion: Expansion) -> bool:
    """Whether a person gave the label: in a glossary, in a comment or in a review sheet."""
    return expansion.source in ("glossary", "comment", "review")


def is_usable(expansion: Expansion, min_confidence: float = SURE) -> bool:
    trusted = is_reviewed(expansion) or (expansion.confidence >= min_confidence and expansion.source != REJECTED)
    return trusted and bool(expansion.label.strip())


def is_noise(expansion: Expansion, min_confidence: float = SURE) -> bool:
    """Whether a guess only repeats its name, as First Name does `first_name`. A threshold of 0 leaves out nothing."""
    label, name = (snake_case(text).replace("_", "") for text in (expansion.label, expansion.column))
    return label == name and min_confidence > 0 and not is_reviewed(expansion)


def described(expansion: Expansion) -> Expansion:
    """For a comment, a dictionary's sentence takes the label's place."""
    return replace(expansion, label=expansion.description, source="glossary") if expansion.description else expansion


def comment_for(expansion: Expansion) -> str:
    """The label as a comment or a description, marked as a guess unless it is reviewed."""
    return expansion.label if is_reviewed(expansion) else marked(expansion.label)


def left_out(expansions: Iterable[Expansion], min_confidence: float = SURE) -> int:
    return sum(not is_usable(expansion, min_confidence) for expansion in expansions)


def left_out_note(count: int, min_confidence: float = SURE) -> str:
    if not count:
        return "Left out 0 labels."
    return (
        f"Left out {count:,} unreviewed label{'' if count == 1 else 's'} with confidence under {min_confidence:g}: "
        "run nameguess review, or lower --min-confidence."
    )


def noise_note(expansions: Iterable[Expansion], min_confidence: float = SURE) -> list[str]:
    count = sum(is_usable(e, min_confidence) and is_noise(e, min_confidence) for e in expansions)
    return [f"Left out {count:,}: {NOISE}."] if count else []
