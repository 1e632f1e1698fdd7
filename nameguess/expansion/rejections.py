"""Keep a label that a reviewer rejected from being guessed again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nameguess.formats.glossary import Entry
from nameguess.formats.selection import is_reviewed
from nameguess.schema.expansion import ExpandedTable, Expansion


def without_rejected(tables: Sequence[ExpandedTable], glossary: Iterable[Entry]) -> list[ExpandedTable]:
    """Each rejected guess gives way to its runner-up, which is doubtful until someone reviews it."""
    rejected: dict[tuple[str, str], set[str]] = defaultdict(set)
    for entry in glossary:
        if entry.rejected:
            rejected[entry.table.casefold(), entry.column.casefold()].add(entry.label.casefold())
    if not rejected:
        return list(tables)

    def allowed(e: Expansion) -> Expansion:
        banned = {
            label for table in ("", e.table) for label in rejected.get((table.casefold(), e.column.casefold()), ())
        }
        if not banned or is_reviewed(e):
            return e
        label, *others = [label for label in (e.label, *e.alternatives) if label.casefold() not in banned] or [e.column]
        if label.casefold() in banned:  # nothing is left, not even the name itself
            return replace(e, label="", confidence=0.0, alternatives=())
        confidence = e.confidence if label == e.label else round(min(e.confidence, 1 - e.confidence), 3)
        return replace(e, label=label, confidence=confidence, alternatives=tuple(others))

    return [replace(table, columns=tuple(map(allowed, table.columns))) for table in tables]
