"""Read one column's definition, and the fields nested in it."""

import re
from collections.abc import Iterator, Sequence

from nameguess.formats.ddl.tokens import STRING, Phrase
from nameguess.formats.readers.limits import MAX_DEPTH
from nameguess.formats.sql.dialects import Dialect
from nameguess.formats.sql.mysql import definition_in
from nameguess.schema.table import Column

_AFTER_TYPE = re.compile(
    "NOT|NULL|DEFAULT|PRIMARY|UNIQUE|KEY|REFERENCES|FOREIGN|CHECK|CONSTRAINT|COMMENT|COLLATE|CHARSET|GENERATED|AS|"
    "IDENTITY|AUTO_?INCREMENT|OPTIONS|ENCODE|ON|INVISIBLE|MASKING|SPARSE|ROWGUIDCOL|FIRST|AFTER|END|IF"
)
_PAIRS_AFTER_TYPE = ("CHARACTER SET", "WITH MASKING", "WITH TAG", "MASKED WITH")
_CONSTRAINTS = (
    *("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "PERIOD FOR", "EXCLUDE USING", "EXCLUDE ("),
    *("SUPPLEMENTAL LOG", "DEFAULT", "PARTITION", "SYSTEM VERSIONING", "ROW ACCESS"),
)
_INDEXES = {"mysql": ("KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR KEY"), "tsql": ("INDEX",)}


def is_constraint(entry: Phrase) -> bool:
    """Whether an entry of a table's list is something other than a column."""
    start = entry.at
    found = entry.take(*_CONSTRAINTS, *_INDEXES.get(entry.dialect.name, ()))
    entry.at = start
    return bool(found) and (found != "PARTITION" or start > 0)  # outside ALTER TABLE, a name like any other


def read_column(entry: Phrase, parent: tuple[str, ...] = ()) -> list[Column]:
    """The column that `entry` defines, followed by its nested fields."""
    name = entry.word()
    path, stored = (*parent, name.text), entry.stored(name)
    entry.take(":")
    column = Column(
        ".".join(path),
        type=_type(entry),
        comment=comment_in(entry),
        references=referenced_table(entry),
        path=path if parent else (),
        sql_name="" if stored == name.text else stored,
        definition=definition_in(entry) if entry.dialect.name == "mysql" else "",
    )
    return [column, *_fields(entry, path)]


def with_fields(column: Column, dialect: Dialect) -> list[Column]:
    """A column from a database's catalog, followed by the fields that its type holds."""
    return [column, *_fields(Phrase.of(column.type, dialect), (column.name,))] if "STRUCT" in column.type else [column]


def selectable(columns: Sequence[Column]) -> list[bool]:
    """For each column, whether SELECT can name it. A field inside a list has no single value."""
    structs: set[tuple[str, ...]] = set()
    found = []
    for column in columns:
        found.append(not column.path or column.path[:-1] in structs)
        if found[-1] and column.type.upper().startswith("STRUCT") and not column.type.endswith("]"):
            structs.add(column.path or (column.name,))
    return found


def comment_in(phrase: Phrase) -> str:
    """The text of `COMMENT 'text'`, `COMMENT = 'text'` or BigQuery's `OPTIONS(description = 'text')`."""
    rest: Phrase | None = phrase
    while rest and (rest := rest.after("COMMENT")):
        rest.take("=")
        if rest.peek().key == STRING:
            return rest.string()
    options = phrase.after("OPTIONS")
    return next((item.string() for item in options.items() if item.take("DESCRIPTION =")), "") if options else ""


def referenced_table(phrase: Phrase) -> str:
    target = phrase.after("REFERENCES")
    return target.name()[-1].text if target else ""


def _type(entry: Phrase) -> str:
    tokens = entry.tokens[entry.at :]
    for i, token in enumerate(tokens):
        if _AFTER_TYPE.fullmatch(token.key) or f"{token.key} {entry.peek(i + 1).key}" in _PAIRS_AFTER_TYPE:
            tokens = tokens[:i]
            break
    text = " ".join(entry.sql[tokens[0].start : tokens[-1].end].split()) if tokens else ""
    return re.sub(r"[\[\]]", "", text) if entry.dialect.name == "tsql" else text


def _fields(kind: Phrase, path: tuple[str, ...]) -> Iterator[Column]:
    container = kind.take("STRUCT", "ARRAY", "OBJECT")
    for item in kind.items() if container and len(path) < MAX_DEPTH else ():
        yield from _fields(item, path) if container == "ARRAY" else read_column(item, path)
