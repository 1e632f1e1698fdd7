"""Take sample values from a dump's rows."""

import re

from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.tokens import STRING, Phrase

_COPY_ESCAPES = {"N": "", "n": "\n", "r": "\r", "t": "\t"}


def add_rows(statement: Phrase, catalog: Catalog, data: tuple[str, ...]) -> None:
    """Take sample values from INSERT, or from the lines that follow COPY."""
    statement.next()
    statement.take("IGNORE")
    statement.take("INTO")
    if not (draft := catalog.find(statement, statement.name())):
        return
    names = [item.stored(item.word()) for item in statement.items()]
    for line in data:
        draft.add_row(names, [re.sub(r"\\(.)", lambda m: _COPY_ESCAPES.get(m[1], m[1]), c) for c in line.split("\t")])
    if values := statement.after("VALUES"):
        for row in values.clauses():
            draft.add_row(names, [_cell(item) for item in row.items()])


def _cell(value: Phrase) -> str:
    """A literal as text. NULL, binary data and expressions are missing values."""
    text = value.sql[value.peek().start : value.end].strip()
    if re.fullmatch(r"(?i)[-+]?[\d.]+(e[-+]?\d+)?|true|false", text):
        return text
    value.take("DATE", "TIMESTAMP")
    return value.string() if value.peek().key == STRING and not re.match(r"(?i)0x|[xb]'", text) else ""
