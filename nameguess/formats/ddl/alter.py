"""Read the statements that change a table after its creation: ALTER, DROP, comments and rows."""

import re
from collections.abc import Iterable
from dataclasses import replace

from nameguess.formats.ddl.catalog import Catalog, Draft
from nameguess.formats.ddl.columns import comment_in, is_constraint, read_column
from nameguess.formats.ddl.create import add_entries
from nameguess.formats.ddl.tokens import STRING, Phrase
from nameguess.formats.sql.names import Name

_TABLES = ("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE")
_PROPERTY = ("NAME", "VALUE", "LEVEL0TYPE", "LEVEL0NAME", "LEVEL1TYPE", "LEVEL1NAME", "LEVEL2TYPE", "LEVEL2NAME")
_COPY_ESCAPES = {"N": "", "n": "\n", "r": "\r", "t": "\t"}


def alter_table(statement: Phrase, catalog: Catalog) -> None:
    statement.take("ALTER")
    statement.take(*_TABLES)
    statement.take("IF EXISTS")
    statement.take("ONLY")
    if not (draft := catalog.find(statement, statement.name())):
        return
    statement.take("WITH CHECK", "WITH NOCHECK")
    verb = ""
    for clause in statement.clauses():
        # Outside MySQL, one ADD may stand in front of several columns.
        carried = "ADD" if verb == "ADD" and statement.dialect.name in ("tsql", "snowflake") else ""
        verb = clause.take("ADD", "DROP", "MODIFY", "CHANGE", "ALTER", "RENAME TO", "RENAME") or carried
        if verb == "RENAME TO":
            _move(draft, clause, catalog)
        elif not verb and clause.take("SET SCHEMA"):
            _move(draft, clause, catalog, kept=1)
        elif verb:
            _alter_column(verb, clause, draft, catalog)
        else:
            draft.comment = comment_in(clause) or draft.comment


def rename_tables(statement: Phrase, catalog: Catalog) -> None:
    pairs = Phrase.of(statement.sql[len("RENAME") :], statement.dialect)  # to sqlglot, all that is one string
    pairs.take("TABLE")
    for clause in pairs.clauses():
        if (draft := catalog.find(clause, clause.name())) and clause.take("TO"):
            _move(draft, clause, catalog)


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
        if not clause.take("#"):  # SQL Server's temporary tables
            catalog.drop(clause, clause.name())


def _move(draft: Draft, clause: Phrase, catalog: Catalog, kept: int = 0) -> None:
    """The name that comes next replaces the end of the table's own, but for its `kept` last parts."""
    name = clause.name()

    def moved(old: Name, new: Iterable[str]) -> Name:
        return (*old[: -len(name) - kept], *new, *old[len(old) - kept :])

    catalog.remove(draft)
    draft.written = moved(draft.written, (part.text for part in name))
    draft.stored = moved(draft.stored, map(clause.stored, name))
    catalog.put(draft)


def _alter_column(verb: str, clause: Phrase, draft: Draft, catalog: Catalog) -> None:
    clause.take("COLUMN")
    clause.take("IF NOT EXISTS", "IF EXISTS")
    if verb == "ADD":
        add_entries(draft, clause.items() or [clause], catalog)
        return
    if is_constraint(clause) or not clause.peek().is_name:
        return
    start, name = clause.at, clause.stored(clause.word())
    if not draft.column(name):
        return
    old, *fields = draft.column(name)
    if verb == "DROP":
        draft.swap(name, [])
    elif verb == "RENAME" and clause.take("TO"):
        new = read_column(clause)[0]
        moved = (replace(f, name=new.name + f.name[len(old.name) :], path=(new.name, *f.path[1:])) for f in fields)
        draft.swap(name, [replace(old, name=new.name, sql_name=new.sql_name), *moved])
    elif clause.dialect.name != "mysql":
        draft.change(name, comment=comment_in(clause) or old.comment)
    elif verb == "ALTER":  # its default has changed, so the definition that was read may not be restated
        draft.change(name, definition="")
    else:
        clause.at = start if verb == "MODIFY" else clause.at
        draft.swap(name, [replace(read_column(clause)[0], references=old.references)])


def comment_on(statement: Phrase, catalog: Catalog) -> None:
    statement.take("COMMENT IF EXISTS ON", "COMMENT ON")
    kind, name = statement.take("COLUMN", *_TABLES), statement.name()
    statement.take("IS")
    if kind != "COLUMN":
        if draft := catalog.find(statement, name):
            draft.comment = statement.string()
    elif len(name) > 1 and (draft := catalog.find(statement, name[:-1])):
        draft.change(statement.stored(name[-1]), comment=statement.string())


def extended_property(statement: Phrase, catalog: Catalog) -> None:
    """SQL Server's comments: `EXEC sp_addextendedproperty 'MS_Description', ...`, by position or by name."""
    statement.next()
    statement.name()
    given = {}
    for position, argument in zip(_PROPERTY, statement.clauses(), strict=False):
        parameter = argument.word().key if argument.take("@") else position
        argument.take("=")
        given[parameter] = argument.next()
    text = {parameter: "" if token.key == "NULL" else token.text for parameter, token in given.items()}
    if text.get("NAME", "").lower() != "ms_description" or not {"VALUE", "LEVEL0NAME", "LEVEL1NAME"} <= text.keys():
        return
    if draft := catalog.find(statement, [given["LEVEL0NAME"], given["LEVEL1NAME"]]):
        if not text.get("LEVEL2TYPE"):
            draft.comment = text["VALUE"]
        elif text["LEVEL2TYPE"].upper() == "COLUMN":
            draft.change(text.get("LEVEL2NAME", ""), comment=text["VALUE"])


def use(statement: Phrase, catalog: Catalog) -> None:
    """Follow the statements that choose where unqualified tables go."""
    verb = statement.take("USE", "CREATE OR REPLACE", "CREATE", "ALTER SESSION SET", "SET")
    statement.take("TRANSIENT")
    kind = statement.take("DATABASE", "SCHEMA", "SEARCH_PATH", "CURRENT_SCHEMA", "ROLE", "WAREHOUSE", "SECONDARY")
    statement.take("IF NOT EXISTS", "=", "TO")
    dialect = statement.dialect.name
    if kind in ("ROLE", "WAREHOUSE", "SECONDARY") or (verb.startswith("CREATE") and dialect != "snowflake"):
        return
    name = [part for part in statement.name() if part.text not in ("", "$user")]
    if len(name) == 1 and (kind == "DATABASE" or (not kind and dialect in ("tsql", "snowflake"))):
        catalog.database = name
    else:
        catalog.database, catalog.schema = name[:-1] or catalog.database, name[-1:]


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
