"""Read the statements that change a table after its creation: ALTER, RENAME and DROP."""

from collections.abc import Iterable
from dataclasses import replace

from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.columns import comment_in, is_constraint, read_column, type_in
from nameguess.formats.ddl.create import add_entries, add_keys
from nameguess.formats.ddl.draft import Draft
from nameguess.formats.ddl.tokens import GROUP, STRING, Phrase
from nameguess.formats.sql.names import Name

_TABLES = ("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE", "EXTERNAL TABLE")
_VERBS = ("ADD", "DROP", "MODIFY", "CHANGE", "ALTER", "RENAME TO", "RENAME AS", "RENAME", "REPLACE COLUMNS")


def alter_table(statement: Phrase, catalog: Catalog) -> None:
    statement.take("ALTER")
    statement.take(*_TABLES)
    statement.take("IF EXISTS")
    statement.take("ONLY")
    name = statement.name()
    if not catalog.find(statement, name) and not {"ADD", "COMMENT"} & {*statement.keys}:
        return  # a dump also alters sequences this way, and drops keys before it makes their tables
    draft = catalog.table(statement, name)
    statement.take("WITH CHECK", "WITH NOCHECK")
    if statement.take("ON CLUSTER"):
        statement.word()
    verb = ""
    for clause in _actions(statement):
        # Outside MySQL, one verb may stand in front of several columns.
        carried = verb if statement.dialect.name in ("tsql", "snowflake") else ""
        verb = clause.take(*_VERBS) or carried
        if clause.take("COMMENT COLUMN"):
            clause.take("IF EXISTS")
            catalog.describe(draft, clause.stored(clause.word()), clause.string())
        elif verb in ("RENAME TO", "RENAME AS"):
            _move(draft, clause, catalog)
        elif not verb and clause.take("SET SCHEMA"):
            _move(draft, clause, catalog, kept=1)
        elif verb and clause.keys[clause.at :] != ("COMMENT", STRING):
            _alter_columns(verb, clause, draft, catalog)
        else:
            draft.comment = comment_in(clause) or draft.comment


def _actions(statement: Phrase) -> list[Phrase]:
    """The rest, cut at its commas and, as DB2 and Oracle need none, at each further ADD."""
    actions: list[Phrase] = []
    for clause in statement.clauses():
        cuts = [0, *(i for i, key in enumerate(clause.keys) if i > 1 and key == "ADD"), len(clause.keys)]
        actions += map(clause.part, cuts, cuts[1:])
    return actions


def rename_tables(statement: Phrase, catalog: Catalog) -> None:
    pairs = Phrase.of(statement.sql[len("RENAME") :], statement.dialect)  # to sqlglot, all that is one string
    pairs.take("TABLE")
    for clause in pairs.clauses():
        if (draft := catalog.find(clause, clause.name())) and clause.take("TO"):
            _move(draft, clause, catalog)


def rename_column(statement: Phrase, catalog: Catalog) -> None:
    """`RENAME COLUMN orders.old TO new`, of DB2 and Informix."""
    rest = Phrase.of(statement.sql[len("RENAME") :], statement.dialect)
    rest.take("COLUMN")
    *table, column = rest.name()
    rest.at -= 1
    _alter_column("RENAME", rest, catalog.table(rest, table or [column]), catalog)


def sp_rename(statement: Phrase, catalog: Catalog) -> None:
    """SQL Server's `EXEC sp_rename 'dbo.orders.old', 'new', 'COLUMN'`, as the ALTER TABLE that it amounts to."""
    dialect = statement.dialect
    old, new, *kind = (token.text for token in statement.tokens if token.key == STRING)
    name = [dialect.quote(part.text) for part in Phrase.of(old, dialect).name()]
    column = name.pop() if "".join(kind).upper() == "COLUMN" and len(name) > 1 else ""
    alter_table(Phrase.of(f"ALTER TABLE {'.'.join(name)} RENAME {column} TO {dialect.quote(new)}", dialect), catalog)


def drop_tables(statement: Phrase, catalog: Catalog) -> None:
    statement.take("DROP")
    statement.take(*_TABLES)
    statement.take("IF EXISTS")
    for clause in statement.clauses():
        # Only the table of exactly that name, since a dump drops each table before it has made it.
        if not clause.take("#") and (draft := catalog.get(catalog.qualify(clause, clause.name())[1])):
            catalog.remove(draft)


def _move(draft: Draft, clause: Phrase, catalog: Catalog, kept: int = 0) -> None:
    """The name that comes next replaces the end of the table's own, but for its `kept` last parts."""
    name = clause.name()

    def moved(old: Name, new: Iterable[str]) -> Name:
        return (*old[: -len(name) - kept], *new, *old[len(old) - kept :])

    catalog.remove(draft)
    draft.written = moved(draft.written, (part.text for part in name))
    draft.stored = moved(draft.stored, map(clause.stored, name))
    catalog.put(draft)


def _alter_columns(verb: str, clause: Phrase, draft: Draft, catalog: Catalog) -> None:
    if verb == "DROP" and (kind := clause.take("PRIMARY KEY", "CONSTRAINT", "FOREIGN KEY", "INDEX", "KEY")):
        clause.take("IF EXISTS")
        if kind == "PRIMARY KEY" or clause.peek().is_name:
            draft.drop_key("primary" if kind == "PRIMARY KEY" else clause.word().text)
            return
        clause.at -= 1  # a column of that name
    if clause.peek(1).key == GROUP or clause.dialect.name in ("hive", "spark", "databricks"):
        clause.take("COLUMNS")
    clause.take("COLUMN")
    clause.take("IF NOT EXISTS", "IF EXISTS")
    entries = clause.items() or [clause]
    if verb == "REPLACE COLUMNS":
        for column in draft.columns:
            if not column.path:
                draft.swap(column.sql_name or column.name, [])
    if verb in ("ADD", "REPLACE COLUMNS"):
        add_entries(draft, entries, catalog)
        return
    for entry in entries:
        entry.take("COLUMN")
        if not is_constraint(entry) and entry.peek().is_name:
            _alter_column(verb, entry, draft, catalog)


def _alter_column(verb: str, clause: Phrase, draft: Draft, catalog: Catalog) -> None:
    start, name = clause.at, clause.stored(clause.word())
    if not draft.column(name) or clause.peek().key == ".":
        if comment_in(clause):
            catalog.doubts.append(f"a comment is passed over: {draft.written[-1]} has no such column of its own")
        return
    old, *fields = draft.column(name)
    is_mysql = clause.dialect.name == "mysql"
    if verb == "DROP":
        draft.swap(name, [])
    elif verb == "RENAME" and clause.take("TO"):
        new = read_column(clause)[0]
        moved = (replace(f, name=new.name + f.name[len(old.name) :], path=(new.name, *f.path[1:])) for f in fields)
        draft.swap(name, [replace(old, name=new.name, sql_name=new.sql_name), *moved])
    elif (verb == "CHANGE" and clause.peek().key != "COMMENT") or (verb == "MODIFY" and is_mysql):
        clause.at = start if verb == "MODIFY" else clause.at
        new, *fields = read_column(clause)
        draft.swap(name, [new if is_mysql else replace(new, comment=new.comment or old.comment), *fields])
        add_keys(draft, clause, catalog, new.sql_name or new.name)
    else:  # on MySQL a default has changed, so the definition that was read may not be restated
        draft.change(name, comment=comment_in(clause) or old.comment, definition="")
        if "NULL" in clause.keys and clause.keys[clause.keys.index("NULL") - 1] != "DEFAULT":
            draft.change(name, not_null=bool(clause.after("NOT NULL")) and not clause.after("DROP"))
        if clause.take("SET DATA TYPE", "TYPE") or (verb == "MODIFY" or clause.dialect.name == "tsql"):
            draft.change(name, type=type_in(clause) or old.type)
