"""The tables that a script has defined so far."""

from dataclasses import replace

from nameguess.formats.ddl.draft import Draft
from nameguess.formats.ddl.tokens import Phrase, Token
from nameguess.formats.sql.dialects import Dialect
from nameguess.formats.sql.names import Name, Names
from nameguess.schema.table import Column


class PassedOverError(ValueError):
    """Why a statement that could be read changes no table."""


class Catalog:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.drafts: dict[Name, Draft] = {}
        self.database: list[Token] = []
        self.schema = [Token("DBO", "dbo", 0, 0)] if dialect.name == "tsql" else []
        self.new_schema: list[Token] = []
        """The schema whose CREATE SCHEMA has not ended yet."""
        self.variables: dict[str, Token] = {}
        self.start = 0
        """Where the present statement starts."""
        self.doubts: list[str] = []
        """What was passed over in the present statement."""
        self._names = Names()

    def qualify(self, phrase: Phrase, name: list[Token]) -> tuple[Name, Name]:
        """A table's full name, as written and as stored."""
        if len(name) == 1:
            name = (self.new_schema or self.schema) + name
        if len(name) == 2:
            name = self.database + name
        return tuple(part.text for part in name), tuple(map(phrase.stored, name))

    def connect(self, database: Token) -> None:
        """Go to another database. The first to hold tables needs no name to tell it from the others."""
        if self.drafts:
            self.database, self.schema = [database], [Token("PUBLIC", "public", 0, 0)]

    def get(self, stored: Name) -> Draft | None:
        return self.drafts.get(self._fold(stored))

    def put(self, draft: Draft) -> None:
        self.drafts[key := self._fold(draft.stored)] = draft
        self._names.add(key)

    def remove(self, draft: Draft) -> None:
        del self.drafts[key := self._fold(draft.stored)]
        self._names.remove(key)

    def find(self, phrase: Phrase, name: list[Token]) -> Draft | None:
        """The table of that name, or the only one that it could mean with more or fewer qualifiers."""
        key, bare = self._fold(self.qualify(phrase, name)[1]), self._fold(tuple(map(phrase.stored, name)))
        return self.drafts.get(key) or self.drafts.get(self._names.meant_by(key) or self._names.meant_by(bare) or ())

    def table(self, phrase: Phrase, name: list[Token]) -> Draft:
        if not (draft := self.find(phrase, name)):
            raise PassedOverError(f"this file does not define {name[-1].text} before it")
        return draft

    def borrow(self, phrase: Phrase, name: list[Token], whole: bool = False) -> list[Column]:
        """The columns of a table, for another that selects them, or copies their `whole` definitions."""
        if not (source := self.find(phrase, name)) or not source.columns:
            raise ValueError(f"it takes its columns from {name[-1].text}, which this file does not define before it")
        columns = source.columns if whole else [replace(c, definition="", not_null=False) for c in source.columns]
        if self.dialect.name in ("mysql", "snowflake", "bigquery") or (whole and {"ALL", "COMMENTS"} & {*phrase.keys}):
            return columns
        return [replace(column, comment="") for column in columns]

    def describe(self, draft: Draft, column: str, comment: str) -> None:
        if not draft.column(column):
            self.doubts.append(f"a comment is passed over: {draft.written[-1]} has no column {column}")
        draft.change(column, comment=comment)

    def _fold(self, name: Name) -> Name:
        cased = self.dialect.fold is not str or self.dialect.name in ("mysql", "bigquery", "clickhouse")
        return name if cased else tuple(map(str.lower, name))
