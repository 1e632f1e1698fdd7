"""Read the statements that set a comment."""

from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.draft import Draft
from nameguess.formats.ddl.tokens import GROUP, STRING, Phrase

_TABLES = ("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE")
_PROPERTY = ("NAME", "VALUE", "LEVEL0TYPE", "LEVEL0NAME", "LEVEL1TYPE", "LEVEL1NAME", "LEVEL2TYPE", "LEVEL2NAME")


def comment_on(statement: Phrase, catalog: Catalog) -> None:
    """`COMMENT ON`, DB2's `LABEL ON` and lists of columns, and Teradata's forms with fewer words."""
    is_label = statement.next().key == "LABEL"
    statement.take("IF EXISTS ON", "ON")
    kind = statement.take("COLUMN", *_TABLES)
    if not kind and statement.peek(1).key not in (".", GROUP, "IS", "AS", STRING):  # an index, a function, ...
        return
    name = statement.name()
    if statement.peek().key == GROUP:
        draft = catalog.table(statement, name)
        for item in statement.items():
            _set(draft, item.stored(item.word()), item, is_label, catalog)
    elif kind == "COLUMN" or not (kind or catalog.find(statement, name)):
        _set(catalog.table(statement, name[:-1] or name), statement.stored(name[-1]), statement, is_label, catalog)
    else:
        statement.take("IS", "AS")
        catalog.table(statement, name).comment = statement.string()


def _set(draft: Draft, column: str, rest: Phrase, is_label: bool, catalog: Catalog) -> None:
    is_heading = is_label and not rest.take("TEXT")
    rest.take("IS", "AS")
    if rest.peek().key not in (STRING, "NULL"):
        raise ValueError("its text is not a plain string")
    text = " ".join(rest.string().split()) if is_label else rest.string()  # spaces lay a heading out in lines
    if not (is_heading and any(own.comment for own in draft.column(column))):
        catalog.describe(draft, column, text)


def extended_property(statement: Phrase, catalog: Catalog) -> None:
    """SQL Server's comments: `EXEC sp_addextendedproperty 'MS_Description', ...`, by position or by name."""
    statement.take("EXEC", "EXECUTE")
    statement.name()
    given = {}
    for position, argument in zip(_PROPERTY, statement.clauses(), strict=False):
        parameter = position
        if argument.keys[:1] == ("@",) and argument.keys[2:3] == ("=",):
            parameter, argument.at = argument.keys[1], 3
        token = catalog.variables.get(argument.next().key) if argument.take("@") else argument.next()
        if token and token.key != "NULL":
            given[parameter] = token
    text = {parameter: token.text for parameter, token in given.items()}
    if text.get("NAME", "").lower() not in ("ms_description", "description"):
        return
    level = text.get("LEVEL2TYPE", "").upper()
    if text.get("LEVEL1TYPE", "").upper() not in ("TABLE", "VIEW") or level not in ("", "COLUMN"):
        return
    if not {"VALUE", "LEVEL1NAME"} <= text.keys():
        raise ValueError("its arguments are worked out as it runs")
    draft = catalog.table(statement, [given[part] for part in ("LEVEL0NAME", "LEVEL1NAME") if part in given])
    if level:
        catalog.describe(draft, text.get("LEVEL2NAME", ""), text["VALUE"])
    else:
        draft.comment = text["VALUE"]
