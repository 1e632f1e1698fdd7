"""Read CREATE TABLE and CREATE VIEW."""

from nameguess.formats.ddl.catalog import Catalog, PassedOverError
from nameguess.formats.ddl.columns import comment_in, is_constraint, read_column
from nameguess.formats.ddl.draft import Draft
from nameguess.formats.ddl.query import selected
from nameguess.formats.ddl.tokens import GROUP, Phrase
from nameguess.schema.table import Column, KeyKind

_KINDS = {"MATERIALIZED VIEW": "materialized view", "FOREIGN TABLE": "foreign table", "VIEW": "view", "TABLE": "table"}
_KEYS: dict[str, KeyKind] = {
    "PRIMARY KEY": "primary",
    "UNIQUE": "unique",
    "FOREIGN KEY": "foreign",
    "REFERENCES": "foreign",
}
_COPIES = ("LIKE", "PARTITION OF", "CLONE", "SHALLOW CLONE", "DEEP CLONE", "COPY")


def create_table(statement: Phrase, catalog: Catalog) -> Draft | None:
    """The table that the statement defines, unless it exists already."""
    while not (kind := statement.take(*_KINDS, "CT")):
        if statement.next().key in ("TEMP", "TEMPORARY", "VOLATILE", " ") and "GLOBAL" not in statement.keys[:4]:
            raise PassedOverError("it is temporary")
    if statement.take("#"):
        raise PassedOverError("it is temporary")
    if statement.take("LOG ON") or (statement.peek(1).is_name and statement.take("FUNCTION")):
        return None
    optional, name = statement.take("IF NOT EXISTS"), statement.name()
    draft = Draft(*catalog.qualify(statement, name), statement.dialect, _KINDS.get(kind, "table"), catalog.start)
    _fill(draft, statement, catalog)
    if old := catalog.get(draft.stored):
        kept, lost = (old, draft) if optional else (draft, old)
        replaces = "REPLACE" in statement.keys[:3] or "ALTER" in statement.keys[:3] or old.kind != draft.kind
        if not replaces and not {c.name for c in lost.columns} <= {c.name for c in kept.columns}:
            catalog.doubts.append(
                f"{name[-1].text} is defined twice, and the {'first' if optional else 'last'} is kept"
            )
        if optional:
            return None
    catalog.put(draft)
    return draft


def _fill(draft: Draft, statement: Phrase, catalog: Catalog) -> None:
    _skip_to_columns(statement)
    if statement.take(*_COPIES):
        draft.add(catalog.borrow(statement, statement.name(), whole=True))
        statement.items()  # a partition's constraints
    elif statement.take("OF"):
        return
    elif statement.dialect.name == "sqlite" and statement.take("USING"):  # of a module's arguments, some are columns
        statement.word()
        arguments = statement.items()
        draft.add(Column(item.word().text) for item in arguments if "=" not in item.keys and item.peek().is_name)
    entries = statement.items()
    if parents := statement.after("INHERITS"):
        draft.add(column for parent in parents.items() for column in catalog.borrow(parent, parent.name(), whole=True))
    add_entries(draft, entries, catalog)
    keys = statement.keys
    cut = next((i for i in range(statement.at, len(keys)) if keys[i] == "AS" and keys[i - 1] != "STORED"), len(keys))
    options, query = statement.part(statement.at, cut), statement.part(cut + 1, len(keys))
    draft.comment = comment_in(options)
    if query.keys and not draft.columns:
        draft.add(_copied_or_selected(query, catalog))
    if partitions := options.after("PARTITIONED BY"):  # Hive defines further columns here; Spark may only name some
        add_entries(draft, [item for item in partitions.items() if item.peek(1).is_name], catalog)


def _skip_to_columns(statement: Phrase) -> None:
    """Step over what some dialects put between a table's name and its columns."""
    while True:
        if statement.take("CLUSTER BY"):
            statement.take("LINEAR")
            statement.items()
        elif statement.take("ON CLUSTER", "UUID", "TO", "FOR SYSTEM NAME", "SHARING ="):
            statement.name()
        elif statement.take(","):  # Teradata's options
            while statement.peek().key not in (GROUP, "AS", ",", " "):
                if statement.next().key == "=" and statement.peek(1).key == ".":
                    statement.name()
        elif not statement.take("COPY GRANTS"):
            return


def _copied_or_selected(query: Phrase, catalog: Catalog) -> list[Column]:
    """Teradata and ClickHouse copy a table with `AS name`, and PostgreSQL with `AS TABLE name`."""
    is_query = {"SELECT", "SEL", "FROM", "VALUES"} & {*query.keys} or query.keys[0] in (GROUP, "WITH")
    if query.take("TABLE") or not is_query:
        return catalog.borrow(query, query.name())
    return selected(query, catalog)


def add_entries(draft: Draft, entries: list[Phrase], catalog: Catalog) -> None:
    """Add columns, and the keys that are listed in or among them."""
    constraints = []
    for entry in entries:
        if is_constraint(entry):
            constraints.append(entry)
        elif entry.take("LIKE"):
            draft.add(catalog.borrow(entry, entry.name(), whole=True))
        else:
            draft.add(columns := read_column(entry))
            add_keys(draft, entry, catalog, columns[0].sql_name or columns[0].name)
    for entry in constraints:
        add_keys(draft, entry, catalog)


def add_keys(draft: Draft, entry: Phrase, catalog: Catalog, column: str = "") -> None:
    """The keys in a constraint, or in the definition of `column`."""
    if not {"PRIMARY", "UNIQUE", "REFERENCES"} & {*entry.keys}:
        return
    named = entry.after("CONSTRAINT")
    for words, kind in _KEYS.items():
        if words == ("FOREIGN KEY" if column else "REFERENCES") or not (rest := entry.after(words)):
            continue
        if not column and kind == "unique":
            rest.take("KEY", "INDEX")
        name = named.peek().text if named else rest.peek().text * (not column and rest.peek().is_name)
        while not column and rest.peek().key not in (GROUP, " "):  # an index's name or kind
            rest.next()
        columns = [column] if column else _names(rest)
        if kind != "foreign":
            draft.add_key(name, kind, columns)
        elif target := entry.after("REFERENCES"):
            table = target.name()
            written = tuple(part.text for part in table)
            own = draft if catalog.qualify(entry, table)[1] == draft.stored else catalog.find(entry, table)
            draft.add_key(name, kind, columns, own or written, _names(target))


def _names(phrase: Phrase) -> list[str]:
    return [item.stored(item.word()) if item.peek().key != GROUP else "" for item in phrase.items()]
