"""The sentences in a team's dictionary. They teach as comments do, and are written in place of labels."""

from collections.abc import Sequence
from dataclasses import replace

from nameguess.expansion.glossary import EntryIndex
from nameguess.formats.comments import written_by_people
from nameguess.formats.glossary import Entry
from nameguess.schema.table import Column, Table


class Descriptions:
    def __init__(self, glossary: Sequence[Entry]) -> None:
        self._entries = [replace(entry, label=entry.description) for entry in glossary if entry.description]
        self._index = EntryIndex(self._entries)

    def of(self, column: Column, table: Table) -> str:
        entries = self._index.about(column, table.place, is_guess=False)
        return entries[-1].description if entries else ""

    def as_comment(self, column: Column, table: Table) -> Column:
        """The column with its description as its comment, unless people wrote one."""
        text = self.of(column, table)
        return replace(column, comment=text) if text and not written_by_people(column.comment) else column

    def as_comments(self, tables: Sequence[Table]) -> Sequence[Table]:
        if not self._entries:
            return tables
        return [replace(t, columns=tuple(self.as_comment(column, t) for column in t.columns)) for t in tables]
