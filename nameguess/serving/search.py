"""The page's list of tables and columns, with the reason for each label."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, starmap
from typing import Any

from nameguess.formats.selection import is_reviewed, is_usable, left_out
from nameguess.schema.expansion import ExpandedTable, Expansion

PAGE = 100
TABLES = 300
"""How many columns, and how many tables, are sent at once."""

Record = dict[str, Any]


class Finder:
    """Searches the labels that it was last given."""

    def __init__(self, tables: Sequence[ExpandedTable]) -> None:
        self._tables, self._rows = [*tables], [*starmap(_rows_of, enumerate(tables))]

    def refresh(self, changed: Iterable[Expansion], table: Callable[[int], ExpandedTable]) -> None:
        names = {e.table for e in changed}
        for number in [number for number, old in enumerate(self._tables) if old.table.name in names]:
            self._tables[number] = table(number)
            self._rows[number] = _rows_of(number, self._tables[number])

    def find(self, query: str, doubtful: bool, table: int, start: int) -> Record:
        """The columns that have every word of `query`, in one table or, if `table` is -1, in all."""
        rows = [*chain.from_iterable(self._rows)]
        for word in query.casefold().split():
            rows = [row for row in rows if word in row[2]]
        if doubtful:
            rows = [row for row in rows if not is_usable(row[1])]
        numbers = [*dict.fromkeys(number for number, _, _ in rows)]
        chosen = rows if table < 0 else [row for row in rows if row[0] == table]
        return {
            "found": len(chosen),
            "tables_found": len(numbers),
            "tables": [self._table(number) for number in numbers[:TABLES]],
            "columns": [self._column(number, e) for number, e, _ in chosen[start : start + PAGE]],
        }

    def _table(self, number: int) -> Record:
        table = self._tables[number]
        return {"number": number, "name": table.table.full_name, "doubtful": left_out(table.columns)}

    def _column(self, number: int, e: Expansion) -> Record:
        table = self._tables[number]
        column, parts = table.table.columns[e.position], () if is_reviewed(e) else table.parts[e.position]
        return {
            "column": e.column,
            "label": e.label,
            "confidence": e.confidence,
            "is_sure": is_usable(e),
            "place": f"{number}.{e.position}",
            "table": table.table.full_name,
            "table_label": table.name.label if is_usable(table.name) else "",
            "fields": table.fields,
            "type": column.type,
            "comment": e.description or column.comment,
            "values": [*column.distinct_values[:3]],
            "alternatives": e.alternatives,
            "source": e.source,
            "parts": [part._asdict() for part in parts],
        }


def _rows_of(number: int, table: ExpandedTable) -> list[tuple[int, Expansion, str]]:
    title, pairs = f"{table.table.full_name} {table.name.label}", zip(table.columns, table.table.columns, strict=True)
    return [(number, e, f"{title} {e.column} {e.label} {c.comment} {e.description}".casefold()) for e, c in pairs]
