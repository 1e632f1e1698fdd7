"""MySQL has no statement for a comment alone: MODIFY restates a column, and drops whatever it leaves out."""

import re

from nameguess.formats.ddl.tokens import STRING, Phrase
from nameguess.formats.sql.dialects import Dialect

# What is not restated as it was written. A key would be added a second time.
_REWRITTEN = {
    "SERIAL DEFAULT VALUE": "NOT NULL AUTO_INCREMENT",
    "SERIAL": "bigint unsigned NOT NULL AUTO_INCREMENT",
    **dict.fromkeys([f"COMMENT {STRING}", "PRIMARY KEY", "UNIQUE KEY", "UNIQUE", "KEY"], ""),
}
# The server shows `?` for a character that its catalog cannot hold, and a binary default as raw bytes.
_UNSAFE = re.compile(r"(?i)[?\ufffd]|\bAS ROW (START|END)\b")


def definition_in(entry: Phrase) -> str:
    """The rest of a column's entry, without its comment and keys; nothing if it cannot be restated faithfully."""
    rest = Phrase(entry.tokens[entry.at :], entry.sql, entry.dialect, entry.end)
    kept, start = [], rest.peek().start
    end = start
    while rest.at < len(rest.tokens) and (token := rest.peek()).key not in ("REFERENCES", "FIRST", "AFTER"):
        if words := rest.take(*_REWRITTEN):
            kept += [entry.sql[start : token.start], _REWRITTEN[words]]
            start = end = rest.peek(-1).end
        else:
            end = rest.next().end
    # Attributes such as INVISIBLE are written inside conditional comments, which are no tokens.
    kept += [entry.sql[start:end], *re.findall(r"/\*M?!.*?\*/", entry.sql[end : entry.end] if end else "")]
    definition = " ".join(filter(None, (part.strip(" ") for part in kept)))
    return "" if _UNSAFE.search(definition) else definition


def with_comment(definition: str, comment: str, dialect: Dialect) -> str:
    """A column's definition with a comment, which MariaDB only takes in front of a CHECK."""
    if not comment:
        return definition
    cut = len(definition)
    if "CHECK" in definition.upper():
        tokens = Phrase.of(definition, dialect).tokens
        cut = next((token.start for token in tokens if token.key in ("CONSTRAINT", "CHECK")), cut)
    return f"{definition[:cut].rstrip(' ')} COMMENT {dialect.literal(comment)} {definition[cut:]}".rstrip()
