"""Read one column's definition, and the fields nested in it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from nameguess.formats.ddl.tokens import GROUP, QUOTED, STRING, Phrase
from nameguess.formats.readers.limits import MAX_DEPTH
from nameguess.formats.sql.dialects import Dialect
from nameguess.formats.sql.mysql import definition_in
from nameguess.schema.table import Column

_AFTER_TYPE = re.compile(
    "NOT|NULL|DEFAULT|PRIMARY|UNIQUE|KEY|REFERENCES|FOREIGN|CHECK|CONSTRAINT|COMMENT|COLLATE|CHARSET|GENERATED|AS|"
    "IDENTITY|AUTO_?INCREMENT|OPTIONS|ENCODE|ON|INVISIBLE|MASKING|SPARSE|ROWGUIDCOL|FIRST|AFTER|END|IF|USING|SET|DROP|"
    "UNSET|CODEC|MATERIALIZED|ALIAS|EPHEMERAL|TTL|FORMAT|TITLE|COMPRESS|CASESPECIFIC|UPPERCASE|CCSID|MASK"
)
_PAIRS_AFTER_TYPE = ("CHARACTER SET", "WITH MASKING", "WITH TAG", "MASKED WITH", "WITH DEFAULT")
_CONSTRAINTS = (
    *("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "PERIOD FOR", "EXCLUDE USING", "EXCLUDE ("),
    *("SUPPLEMENTAL LOG", "DEFAULT", "SYSTEM VERSIONING", "ROW ACCESS", "WATERMARK FOR", "PRIMARY INDEX"),
    *("PERIOD SYSTEM_TIME", "PERIOD BUSINESS_TIME", "SEARCH OPTIMIZATION", "SCOPE FOR"),
)
_INDEXES = ("KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR", "SORT", "SHARD", "PROJECTION", "FAMILY")
_TYPES_OF_NAMES = re.compile(r"STRUCT|ARRAY|MAP|ROW|TUPLE|NESTED|NULLABLE|LOWCARDINALITY|GEO\w+|OBJECT|UNION|AS|CHECK")
_STRUCTS = ("STRUCT", "OBJECT", "ROW", "NESTED", "TUPLE")


def is_constraint(entry: Phrase) -> bool:
    """Whether an entry of a table's list is something other than a column."""
    start, first = entry.at, entry.peek().key
    found = entry.take(*_CONSTRAINTS)
    entry.at = start
    if found or first not in _INDEXES:
        return bool(found) or (first == "PARTITION" and start > 0)  # outside ALTER TABLE, a name like any other
    # `key` and `index` also name columns. An index lists names, where a type would have a length.
    for before, token in pairwise(entry.tokens[start:]):
        if token.key == GROUP:
            inner = token.items[0][0]
            lists_names = inner.key == GROUP or (inner.is_name and not inner.key.isdigit() and inner.key != "MAX")
            return (lists_names and not _TYPES_OF_NAMES.fullmatch(before.key)) or "TYPE" in entry.keys[2:]
        if token.key in ("NOT", "NULL", "DEFAULT", "REFERENCES", "COMMENT", "OPTIONS", "CODEC", "CONSTRAINT"):
            break
    return first == "INDEX" and bool({"TYPE", "COLUMNSTORE"} & {*entry.keys[2:]})


def read_column(entry: Phrase, parent: tuple[str, ...] = ()) -> list[Column]:
    """The column that `entry` defines, followed by its nested fields."""
    name = entry.word()
    path, stored = (*parent, name.text), entry.stored(name)
    if entry.take(":", "FOR COLUMN") == "FOR COLUMN":  # its short name on IBM i
        entry.word()
    column = Column(
        ".".join(path),
        type=type_in(entry),
        comment=comment_in(entry),
        path=path if parent else (),
        sql_name="" if stored == name.text else stored,
        definition=definition_in(entry) if entry.dialect.name == "mysql" else "",
        not_null=bool(entry.after("NOT NULL")) or entry.peek().key in ("SERIAL", "BIGSERIAL"),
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
    """The text of `COMMENT 'text'` in its spellings, of Teradata's TITLE, or of an option or property for it."""
    for word in ("COMMENT", "TITLE"):
        rest: Phrase | None = phrase
        while rest and (rest := rest.after(word)):
            rest.take("=", "IS")
            if rest.peek().key in (STRING, QUOTED):
                return rest.string() or rest.next().text
    options = phrase.after("OPTIONS") or phrase.after("TBLPROPERTIES")
    for item in options.items() if options else ():
        if item.next().text.lower() in ("description", "comment") and item.take("="):
            return item.string()
    return ""


def type_in(entry: Phrase) -> str:
    tokens = entry.tokens[entry.at :]
    for i, token in enumerate(tokens):
        pair = f"{token.key} {entry.peek(i + 1).key}"
        if (_AFTER_TYPE.fullmatch(token.key) and (i, pair) != (0, "SET (")) or pair in _PAIRS_AFTER_TYPE:
            tokens = tokens[:i]
            break
    text = " ".join(entry.sql[tokens[0].start : tokens[-1].end].split()) if tokens else ""
    return re.sub(r"[\[\]]", "", text) if entry.dialect.name == "tsql" else text


def _fields(kind: Phrase, path: tuple[str, ...]) -> Iterator[Column]:
    container = kind.take("ARRAY", *_STRUCTS)
    for item in kind.items() if container and len(path) < MAX_DEPTH else ():
        if container == "ARRAY":
            yield from _fields(item, path)
        elif item.peek(1).key not in (GROUP, " "):  # a field may have a type alone
            yield from read_column(item, path)
