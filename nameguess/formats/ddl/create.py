"""Read CREATE TABLE and CREATE VIEW."""

from collections.abc import Iterator
from dataclasses import replace

from nameguess.formats.ddl.catalog import Catalog, Draft
from nameguess.formats.ddl.columns import comment_in, is_constraint, read_column, referenced_table
from nameguess.formats.ddl.tokens import GROUP, Phrase
from nameguess.schema.table import Column

_KINDS = {"MATERIALIZED VIEW": "materialized view", "FOREIGN TABLE": "foreign table", "VIEW": "view", "TABLE": "table"}
_AFTER_SELECT = {"FROM", "UNION", "INTERSECT", "EXCEPT", "WHERE", "WITH", "INTO"}


def create_table(statement: Phrase, catalog: Catalog) -> Draft | None:
    """The table that the statement defines, unless it is temporary or exists already."""
    while not (kind := statement.take(*_KINDS)):
        if statement.next().key in ("TEMP", "TEMPORARY", " ") and "GLOBAL" not in statement.keys[:2]:
            return None
    if statement.take("#", "FUNCTION"):
        return None
    optional, name = statement.take("IF NOT EXISTS"), statement.name()
    if optional and catalog.find(statement, name):
        return None
    draft = Draft(*catalog.qualify(statement, name), statement.dialect, _KINDS[kind])
    statement.take("SHARING = METADATA", "COPY GRANTS")
    if statement.take("CLUSTER BY"):  # Snowflake prints it in front of the columns
        statement.take("LINEAR")
        statement.items()
    if statement.take("LIKE", "PARTITION OF", "CLONE"):
        draft.add(_borrowed(statement, catalog))
    elif statement.take("USING"):  # a virtual table of SQLite: its arguments are the module's business
        return None
    entries = statement.items()
    if parents := statement.after("INHERITS"):
        draft.add(column for parent in parents.items() for column in _borrowed(parent, catalog))
    add_entries(draft, entries if "OF" not in statement.keys[: statement.at] else [], catalog)
    draft.comment = comment_in(statement)
    if not draft.columns and (query := statement.after("AS")):
        draft.add(_selected(query, catalog))
    catalog.put(draft)
    return draft


def add_entries(draft: Draft, entries: list[Phrase], catalog: Catalog) -> None:
    """Add columns, and the foreign keys that may be listed among them."""
    keys = []
    for entry in entries:
        if is_constraint(entry):
            keys.append(entry.after("FOREIGN KEY"))
        else:
            draft.add(_borrowed(entry, catalog) if entry.take("LIKE") else read_column(entry))
    for key in filter(None, keys):
        if key.peek().key != GROUP:  # MySQL names its index here
            key.next()
        for column in key.items():
            draft.change(column.stored(column.word()), references=referenced_table(key))


def _borrowed(phrase: Phrase, catalog: Catalog) -> list[Column]:
    """The columns of the table that is named next."""
    name = phrase.name()
    if not (source := catalog.find(phrase, name)):
        raise ValueError(f"it takes its columns from {name[-1].text}, which this file does not define before it")
    copies_comments = phrase.dialect.name in ("mysql", "snowflake", "bigquery")
    return [column if copies_comments else replace(column, comment="") for column in source.columns]


def _selected(query: Phrase, catalog: Catalog) -> Iterator[Column]:
    """The named columns of a query's first SELECT."""
    while query.peek().key == GROUP:
        inner = [token for item in query.peek().items for token in item]
        query = Phrase(inner[:-1], query.sql, query.dialect, query.end)
    if not (select := query.after("SELECT")):
        return
    select.take("DISTINCT ON (", "DISTINCT", "ALL")
    if select.take("TOP"):
        select.next()
        select.take("PERCENT")
    keys, start = select.keys, select.at
    ends = (i for i in range(start, len(keys)) if keys[i] in _AFTER_SELECT and keys[i - 1] != "DISTINCT")
    end = next((i for i in ends if keys[i + 1 : i + 2] != ("TIME",) and keys[i - 1] != "."), len(keys))
    for item in Phrase(select.tokens[start:end], select.sql, select.dialect, select.end).clauses():
        if item.keys[-1:] == ("*",) or item.keys[:1] == ("*",):
            source = Phrase(select.tokens[end + 1 :], select.sql, select.dialect, select.end)
            if not source.peek().is_name or {"JOIN", ","} & set(source.keys) or item.keys[-1] != "*":
                raise ValueError("only the database knows which columns its * stands for")
            yield from (replace(column, definition="") for column in _borrowed(source, catalog))
        elif (alias := _alias(item)) is not None:
            yield from read_column(Phrase([item.tokens[alias]], item.sql, item.dialect, item.tokens[alias].end))


def _alias(item: Phrase) -> int | None:
    """Which token names an item of a SELECT list, if any does."""
    if item.dialect.name == "tsql" and item.keys[1:2] == ("=",):
        return 0
    if not item.tokens or not item.tokens[-1].is_name or item.keys[-1] == "END" or item.keys[-1].isdigit():
        return None
    return -1 if len(item.keys) == 1 or item.keys[-2] in (".", "(", "'") or item.tokens[-2].is_name else None
