"""What `expand` returns: a list that a notebook shows as a table."""

from dataclasses import fields
from html import escape
from typing import Any

from nameguess.formats.selection import is_usable
from nameguess.formats.writers.listing import harmless, shown_confidence
from nameguess.schema.expansion import Expansion

SHOWN = 60


class Expansions(list[Expansion]):
    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Expansions(found) if isinstance(index, slice) else found

    def to_arrow(self) -> Any:
        import pyarrow

        return pyarrow.table(self._by_field())

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self._by_field())

    def to_polars(self) -> Any:
        import polars

        return polars.from_arrow(self.to_arrow())

    def _by_field(self) -> dict[str, list[Any]]:
        return {field.name: [getattr(e, field.name) for e in self] for field in fields(Expansion)}

    def _repr_html_(self) -> str:
        first = 0 if any(e.table for e in self) else 1
        rows = [_row("th", ["Table", "Column", "Label", "Confidence", "Alternatives"][first:])]
        for e in self[:SHOWN]:
            confidence = shown_confidence(e) + ("" if is_usable(e) else " (?)")
            rows.append(_row("td", [e.table, e.column, e.label, confidence, "; ".join(e.alternatives[:2])][first:]))
        rest = f" The first {SHOWN} are shown: to_pandas() gives all." if len(self) > SHOWN else ""
        summary = f"{sum(map(is_usable, self)):,} of {len(self):,} labels are sure.{rest}"
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table><p>{summary}</p>'


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(harmless(c))}</{tag}>' for c in cells) + "</tr>"
