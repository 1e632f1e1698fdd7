"""What engines answer, and what writers print."""

from dataclasses import dataclass
from typing import NamedTuple

from nameguess.schema.table import Table

SURE = 0.9
"""The confidence from which a label is used without review."""


class Part(NamedTuple):
    """Some letters of a name, and what they stand for."""

    letters: str
    """In lower case; empty for a word that the name leaves out."""
    words: str
    """In lower case; the letters again where they are left as they are, and empty where they are dropped."""
    rule: str
    """Such as `as written`, `shortened`, `glossary` or `unknown`."""
    confidence: float
    """The probability that these letters mean these words here."""


@dataclass(frozen=True, slots=True)
class Guess:
    """An engine's answer for one name."""

    label: str
    confidence: float
    """The probability that `label` is right."""
    alternatives: tuple[str, ...] = ()
    """Up to four other labels, best first."""
    parts: tuple[Part, ...] = ()
    """How `label` reads the name, in order. Empty if a model wrote the label whole."""
    fields: tuple[str, ...] = ()
    """The titles of the fields of knowledge that the engine recognised in the schema."""

    def __reduce__(self) -> tuple[type["Guess"], tuple[object, ...]]:
        """Workers send these by the million, and a frozen dataclass's own pickling is slow."""
        return Guess, (self.label, self.confidence, self.alternatives, self.parts, self.fields)


@dataclass(frozen=True, slots=True)
class Expansion:
    """The label of one column. These fields, in this order, begin each line of the `jsonl` format."""

    table: str
    position: int
    column: str
    label: str
    confidence: float
    alternatives: tuple[str, ...]
    source: str
    """The engine's name, `glossary` or `comment`."""
    location: tuple[str, ...] = ()
    """The table's namespace, the table and the column: `("hr", "orders", "cust_nm")`."""
    table_label: str = ""
    description: str = ""
    """A sentence about the column, from the team's dictionary."""


class Verdict(NamedTuple):
    """What a reviewer said of a label for the column at some position."""

    position: int
    label: str
    rejected: bool


@dataclass(frozen=True, slots=True)
class ExpandedTable:
    table: Table
    name: Expansion
    """The label of the table's own name, with position -1."""
    columns: tuple[Expansion, ...]
    parts: tuple[tuple[Part, ...], ...] = ()
    """For each column, how the engine read its name."""
    fields: tuple[str, ...] = ()
    """The titles of the fields of knowledge that the engine recognised."""
    verdicts: tuple[Verdict, ...] = ()
    """Those of earlier reviews, which a new review sheet carries on."""
