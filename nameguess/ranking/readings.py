"""What a language proposes for a name: which letters may stand for which words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """Where a reading comes from. Lexicons store these numbers."""

    INTACT = 0
    """A word, a number, or an acronym that labels keep."""
    RARE = 1
    """A word or a proper name that is too rare to be guessed from a short form."""
    FOREIGN = 2
    UNKNOWN = 3
    """Letters that nothing explains, left alone."""
    SHORTENED = 4
    LISTED = 5
    """A conventional short form, found in a lookup or in real pairs."""
    OMITTED = 6
    """A small word that the name leaves out."""
    NEARBY = 7
    """Words that the schema spells out elsewhere."""
    TAUGHT = 8
    """From the glossary, or from the schema's comments."""
    CLIPPED = 9
    """The start of a word that is in use as a word itself, like `max` or `info`, left alone."""
    ACRONYM = 10
    FIELD = 11
    """A short form of the recognised field."""
    STOCK = 12
    """A whole name that a field knows."""
    DROPPED = 13
    """A prefix that the label leaves out."""
    UNIT = 14
    TITLE = 15
    """The initials of the table's own name, or of the table that a foreign key points to."""


class Link(NamedTuple):
    """Letters and their words, in lower case. Either is empty where the other has no counterpart."""

    letters: str
    phrase: str


@dataclass(slots=True, eq=False)
class Block:
    """The rival readings of some letters, as parallel lists. A phrase is words with spaces between them."""

    letters: str
    phrases: Sequence[str]
    kinds: Sequence[int]
    channels: Sequence[float]
    """log P(letters | phrase)"""
    joint: bool = False
    """Whether `channels` hold log P(letters, phrase) instead: context vouches for the words, however rare they are."""
    packed: bytes | None = field(default=None, init=False, repr=False)
    """Its readings as one lexicon's numbers, once a search has needed them. No other lexicon may share the block."""

    @classmethod
    def of(cls, letters: str, kind: Kind, channels: Mapping[str, float], joint: bool = False) -> "Block":
        return cls(letters, [*channels], [kind] * len(channels), [*channels.values()], joint)


class Span(NamedTuple):
    start: int
    block: Block
    cost: float = 0.0
    """A log-probability on top of the readings' own, such as that of an unmarked break between words."""


Spans = tuple[Span, ...]
Placed = tuple[tuple[int, Spans], ...]
"""Groups of spans, each with the letter from which its starts count. Names that share a piece share its group."""


class Query(NamedTuple):
    """One name's lattice."""

    length: int
    spans: Placed
    forced: Placed
    """The paths through these spans are candidates however unlikely they are."""
