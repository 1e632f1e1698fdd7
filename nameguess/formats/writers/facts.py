"""What a source declares about each column."""

from typing import NamedTuple

from nameguess.schema.table import Table


class Facts(NamedTuple):
    """What the source declares about a column. These follow an `Expansion`'s fields in the `jsonl` format."""

    type: str
    not_null: bool
    primary_key: bool
    """Whether it is the primary key, or a part of it."""
    unique: bool
    """Whether a key holds this column alone."""
    references: str
    referenced_column: str


def column_facts(table: Table) -> list[Facts]:
    primary = {name for key in table.keys if key.kind == "primary" for name in key.columns}
    unique = {key.columns[0] for key in table.keys if key.kind != "foreign" and len(key.columns) == 1}
    targets = {own: other for key in table.keys for own, other in zip(key.columns, key.target_columns, strict=False)}
    return [
        Facts(c.type, c.not_null, c.name in primary, c.name in unique, c.references, targets.get(c.name, ""))
        for c in table.columns
    ]
