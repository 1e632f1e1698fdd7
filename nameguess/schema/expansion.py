"""What engines answer, and what writers print."""

from dataclasses import dataclass

from nameguess.schema.table import Table

SURE = 0.9
"""The confidence from which a label is used without review."""


@dataclass(frozen=True, slots=True)
class Guess:
    """An engine's answer for one name."""

    label: str
    confidence: float
    """The probability that `label` is right."""
    alternatives: tuple[str, ...] = ()
    """Up to four other labels, best first."""


@dataclass(frozen=True, slots=True)
class Expansion:
    """The label of one column. These fields, in this order, are the `jsonl` format."""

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


@dataclass(frozen=True, slots=True)
class ExpandedTable:
    table: Table
    name: Expansion
    """The label of the table's own name, with position -1."""
    columns: tuple[Expansion, ...]
