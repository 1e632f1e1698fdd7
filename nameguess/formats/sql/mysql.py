"""MySQL has no statement for a comment alone: MODIFY restates a column, and drops whatever it leaves out."""

import re
from collections.abc import Sequence

from nameguess.formats.ddl.tokens import STRING, Phrase
from nameguess.formats.sql.dialects import DIALECTS, LOCK_MILLISECONDS
from nameguess.schema.table import Column

MYSQL = DIALECTS["mysql"]

# What is not restated as it was written. A key would be added a second time.
_REWRITTEN = {
    "SERIAL DEFAULT VALUE": "NOT NULL AUTO_INCREMENT",
    "SERIAL": "bigint unsigned NOT NULL AUTO_INCREMENT",
    "PRIMARY KEY": "NOT NULL",
    **dict.fromkeys([f"COMMENT {STRING}", "UNIQUE KEY", "UNIQUE", "KEY"], ""),
}
# The server shows `?` for a character that its catalog cannot hold, and a binary default as raw bytes or cut short.
_UNSAFE = re.compile(r"(?i)[?\ufffd]|\bDEFAULT 0x|\bAS ROW (START|END)\b")


def definition_in(entry: Phrase) -> str:
    """The rest of a column's entry, without its comment and keys; nothing if it cannot be restated faithfully."""
    rest = Phrase(entry.tokens[entry.at :], entry.sql, entry.dialect, entry.end)
    kept, start = [], rest.peek().start
    end = start
    while rest.at < len(rest.tokens) and (token := rest.peek()).key not in ("REFERENCES", "FIRST", "AFTER"):
        if words := rest.take(*_REWRITTEN):
            needless = words == "PRIMARY KEY" and entry.after("NOT NULL")
            kept += [entry.sql[start : token.start], "" if needless else _REWRITTEN[words]]
            start = end = rest.peek(-1).end
        else:
            end = rest.next().end
    # Attributes such as INVISIBLE are written inside conditional comments, which are no tokens.
    kept += [entry.sql[start:end], *re.findall(r"/\*M?!.*?\*/", entry.sql[end : entry.end] if end else "")]
    definition = " ".join(filter(None, (part.strip(" ") for part in kept)))
    return "" if _UNSAFE.search(definition) else definition


def restated(column: Column, comment: str) -> str:
    """A column's definition with a comment, in words that the server takes for no other change."""
    definition = column.definition
    json = re.escape(f" CHECK (json_valid({MYSQL.quote(column.name)}))")
    if plain := re.fullmatch(f"(?s)longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin(.*){json}", definition):
        definition = f"json{plain[1]}"  # MariaDB's own spelling of JSON counts as another type
    phrase = Phrase.of(definition, MYSQL)
    cut = next((token.start for token in phrase.tokens if token.key in ("CONSTRAINT", "CHECK")), len(definition))
    head, check = definition[:cut].rstrip(" "), definition[cut:]  # MariaDB takes a comment only in front of a CHECK
    if inherits_collation(phrase):
        at = phrase.keys.index("COLLATE")
        head = head[: phrase.tokens[at].start].rstrip(" ") + head[phrase.tokens[at + 1].end :]
    return " ".join(filter(None, [head, comment and f"COMMENT {MYSQL.literal(comment)}", check]))


def inherits_collation(definition: Phrase) -> bool:
    """MySQL shows the table's own collation as COLLATE alone. Restated, it would become the column's own."""
    return "COLLATE" in definition.keys and not definition.after("CHARACTER SET") and "CHARSET" not in definition.keys


def may_need_a_copy(column: Column) -> bool:
    """Whether the server may refuse to restate the column in place, which only trying can tell."""
    return bool(re.search(r"(?i)\bAS\s*\(|\bjson_valid\(", restated(column, "")))


def alter_table(name: Sequence[str], columns: bool) -> str:
    """The start of a statement that the server refuses if it would touch a row."""
    return f"ALTER TABLE {MYSQL.quote(*name)} ALGORITHM={'INSTANT' if columns else 'INPLACE, LOCK=NONE'}, "


def lock_table(name: Sequence[str]) -> str:
    """Keeps a migration from landing between a check and a change. MySQL cannot wait for less than a second."""
    brief = f"/*M! SET STATEMENT max_statement_time = {LOCK_MILLISECONDS / 1000} FOR */"
    return f"{brief} LOCK TABLES {MYSQL.quote(*name)} WRITE"
