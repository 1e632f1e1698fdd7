"""Read the tables of a `.sql` file: a schema written by people, or a database's dump."""

import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.ddl import alter, comments, session
from nameguess.formats.ddl.catalog import Catalog, PassedOverError
from nameguess.formats.ddl.create import create_table
from nameguess.formats.ddl.detection import dialect_of
from nameguess.formats.ddl.rows import add_rows
from nameguess.formats.ddl.statements import (
    CREATE,
    NAMES_STATEMENTS,
    ODD_CREATE,
    Statement,
    UnclosedError,
    first_rows,
    statements,
)
from nameguess.formats.ddl.tokens import END, STRING, Phrase, tokens_in
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import doubting, encoding_of, naming_errors, read_whole, warn
from nameguess.schema.table import SAMPLE_ROWS, Table

_READERS = {
    re.compile(opening, re.IGNORECASE): reader
    for opening, reader in {
        CREATE: create_table,
        r"ALTER\s+VIEW\s+\S+\s+(?:\(|WITH\s|AS\b)": create_table,
        r"ALTER\s+(?:\w+\s+)?(?:TABLE|VIEW)\b": alter.alter_table,
        r"DROP\s+(?:MATERIALIZED\s+|FOREIGN\s+)?(?:TABLE|VIEW)\b": alter.drop_tables,
        r"RENAME\s+TABLE\b": alter.rename_tables,
        r"RENAME\s+COLUMN\b": alter.rename_column,
        r"(?:COMMENT|LABEL\s+ON)\b": comments.comment_on,
        r"(?:EXEC(?:UTE)?\s+)?[\w.\[\]]*sp_(?:add|update)extendedproperty": comments.extended_property,
        r"(?:EXEC(?:UTE)?\s+)?[\w.\[\]]*sp_rename\]?\s+N?'": alter.sp_rename,
        r"(?:SET|DECLARE)\s+@\w+[^=\n]*=\s*N?'": session.set_variable,
        r"USE\s|DATABASE\s|SET\s+(?:search_path|(?:CURRENT\s+)?SCHEMA\b)|\\c(?:onnect)?\s": session.use,
        r"ALTER\s+SESSION\s+SET\s+CURRENT_SCHEMA|CREATE\s+(?:\w+\s+){0,3}(?:SCHEMA|DATABASE)\s": session.use,
    }.items()
}
_ROWS = re.compile(r"(?is)(?:INSERT|REPLACE(?!\s+VIEW\b)|COPY)\s.{1,300}?(?=\(|\sVALUES\b|\sFROM\b)")
_LONGEST_ROWS = 100_000
_PART = r"^[ \t]*--[ \t]*(?:migrate:|\+goose |\+migrate )"
_ROLLBACK = re.compile(rf"(?ims){_PART}down\b.*?(?={_PART}up\b|\Z)")
"""The part of a dbmate, goose or sql-migrate migration that undoes it."""
_DEFINES = rf"(?:{CREATE}|COMMENT\s+ON\s+COLUMN\b|ALTER\s+TABLE\s+\S+\s+ADD\b)"
_ANYWHERE, _AT_LINE_START = (re.compile(rf"(?i){before}({_DEFINES}[^\n(]{{0,60}})") for before in (r"\b", r"\n[ \t]*"))
_RUNS_TEXT = re.compile(rf"(?is)(?:DO|EXEC|EXECUTE|BEGIN|DECLARE|IF)\b.*?{_DEFINES}")
_REMARK = re.compile(rb"(?im)^[ \t]*(?:prompt|rem)\b.*")
_WARNINGS = 10


def read_ddl(path: Path, options: ReadOptions, on_error: ErrorHandler = fail, shown: str = "") -> list[Table]:
    """`shown` is the file's name in messages, if its path would mean nothing to the user."""
    shown = shown or str(path)
    with naming_errors(shown):
        text, encoding, sure = _text(path, options.encoding)
        script = _Script(_ROLLBACK.sub(lambda part: "\n" * part[0].count("\n"), text), options)
        script.run()
        dialect = script.catalog.dialect.name or "standard SQL"
        hint = "" if options.dialect else f"; it was read as {dialect}, and --dialect names another"
        for problem in script.by_line(script.errors):
            on_error(NameguessError(f"{shown}, {problem}{hint}"))
        for doubt in script.by_line(script.doubts[:_WARNINGS]):
            warn(doubt)
        if more := script.doubts[_WARNINGS:]:
            warn(f"{len(more):,} more statements are passed over in such ways")
        if not script.catalog.drafts:
            raise NameguessError(f"{shown}: it has no CREATE TABLE or CREATE VIEW that can be read{hint}")
        drafts = (d for d in script.catalog.drafts.values() if options.wants_schema("".join(d.written[-2:-1])))
        tables = options.select([draft.table() for draft in drafts if draft.columns])
        lost = "\ufffd" in text and any("\ufffd" in c.name + c.comment for t in tables for c in t.columns)
        return doubting(tables, "" if sure and not lost else encoding)


def _text(path: Path, encoding: str | None) -> tuple[str, str, bool]:
    """The script, its encoding, and whether that is sure. Dumps hold raw BLOBs, and remarks in other encodings."""
    data, sure = read_whole(path, "dump the schema without its data"), True
    if not encoding and re.search(rb"/\*!\d+ SET NAMES utf8", data[:2000]):
        encoding = "utf-8"
    elif not encoding:
        encoding, sure = encoding_of(data if data.isascii() else _REMARK.sub(b"", data))
    text = re.sub(r"\x1b\[[\d;]*m", "", data.decode(encoding, "replace").replace("\ufeff", ""))  # a terminal's colours
    return re.sub(r"\r\n?", "\n", text), encoding, sure


class _Script:
    """Follows a script, and keeps what it could not read or passed over, by its place in the text."""

    def __init__(self, text: str, options: ReadOptions) -> None:
        self.text, self.sample = text, options.sample
        self.catalog = Catalog(dialect_of(text, options.dialect))
        self.errors: list[tuple[int, str]] = []
        self.doubts: list[tuple[int, str]] = []
        self._inserts = Counter[tuple[object, ...]]()

    def run(self) -> None:
        try:
            for statement in statements(self.text, self.catalog.dialect):
                self._follow(statement, self.errors)
        except UnclosedError as error:
            self.errors.append((error.start, f"{error}, so the rest is not read"))
        for draft in self.catalog.drafts.values():
            if not draft.columns:
                self.errors.append((draft.start, f"the file does not tell the columns of {'.'.join(draft.written)}"))

    def by_line(self, problems: list[tuple[int, str]]) -> list[str]:
        lines, counted, line = [], 0, 1
        for start, problem in sorted(problems):
            counted, line = start, line + self.text.count("\n", counted, start)
            lines.append(f"line {line}: {' '.join(problem.split())}")
        return lines

    def _follow(self, statement: Statement, failures: list[tuple[int, str]]) -> None:
        sql, catalog = statement.sql, self.catalog
        catalog.start = statement.start
        if not statement.joined:
            catalog.new_schema = []
        opening = " ".join(re.split(r"[(\n']", sql[:80])[0].split())
        try:
            if statement.in_routine:
                self._name_inner(statement, _ANYWHERE, "a routine")
            elif rows := _ROWS.match(sql):
                self._inserts[target := (*catalog.database, *catalog.schema, rows[0])] += 1
                if self.sample and self._inserts[target] <= SAMPLE_ROWS:
                    self._take_sample(statement)
                self._name_inner(statement, _AT_LINE_START, "the data of another statement")
            elif reader := next((reader for start, reader in _READERS.items() if start.match(sql)), None):
                reader(Phrase.of(sql, catalog.dialect), catalog)
                self._name_inner(statement, _ANYWHERE if reader is session.set_variable else _AT_LINE_START, opening)
            elif ODD_CREATE.match(sql):
                raise ValueError("its opening words are not understood")
            elif failures is self.errors and _RUNS_TEXT.match(sql):
                self._run_strings(statement)
            elif not NAMES_STATEMENTS.match(sql):
                self._name_inner(statement, _ANYWHERE, opening)
        except PassedOverError as reason:
            self.doubts.append((statement.start, f"{opening} is passed over: {reason}"))
        except ValueError as error:
            failures.append((statement.start, f"cannot read {opening}: {error}"))
        self.doubts += ((statement.start, doubt) for doubt in catalog.doubts)
        catalog.doubts.clear()

    def _name_inner(self, statement: Statement, pattern: re.Pattern[str], place: str) -> None:
        """Tell of the definitions inside a statement, where a stray quote may also have put them."""
        own = None if statement.in_routine else re.match(CREATE, statement.sql, re.IGNORECASE)
        for found in pattern.finditer(statement.sql, own.end() if own else 0):
            if not re.search(r"(?i)\bTEMP(ORARY)?\s|\s#|^ALTER", found[1]):
                self.doubts.append((statement.start + found.start(1), f"{found[1]} stands in {place}, and is not read"))

    def _run_strings(self, statement: Statement) -> None:
        """`DO $$ ... $$`, `EXEC sp_executesql N'...'` and `EXECUTE IMMEDIATE '...'` run their text at once."""
        dialect = self.catalog.dialect
        sql = re.sub(r"(?i)^\w+(\s+EXECUTE)?", "", statement.sql)  # to sqlglot, all after these words is one string
        tokens = [*tokens_in(sql, dialect), END]
        texts = [(t.text, after.key) for t, after in pairwise(tokens) if t.key == STRING and _ANYWHERE.search(t.text)]
        if not texts:
            self._name_inner(statement, _ANYWHERE, "a block")
        for text, after in texts:
            if after in ("+", "||"):
                raise PassedOverError("it puts its statement together as it runs")
            for inner in statements(text, dialect):
                if not re.match(r"(?i)DROP\b", inner.sql):  # it may depend on a condition
                    self._follow(inner._replace(start=statement.start), self.doubts)

    def _take_sample(self, statement: Statement) -> None:
        """Rows are only context, so those that are huge or hard to read are passed over."""
        with suppress(ValueError):
            if len(sql := first_rows(statement.sql, self.catalog.dialect)) <= _LONGEST_ROWS:
                add_rows(Phrase.of(sql, self.catalog.dialect), self.catalog, statement.data)
