"""The columns of a model that has not been built, from its SQL."""

import re

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify

from nameguess.formats.ddl.tokens import sqlglot_dialect
from nameguess.formats.sql.dialects import script_dialect

_EXPRESSION = "jinja__"
_OTHER_BRANCHES = re.compile(r"(?s)\{%-?\s*(?:else|elif)\b(?:(?!\{%-?\s*(?:if|for|endfor)\b).)*?\{%-?\s*endif\s*-?%\}")
"""All but the first branch of an `if`. Together, they would not be one query."""


def selected_names(sql: str, dialect: str | None) -> tuple[list[str], bool]:
    """The names that the model selects, and whether those are all: Jinja, or a `*` over another model, hides some."""
    has_logic = "{%" in sql
    sql = _OTHER_BRANCHES.sub(" ", sql)
    sql = re.sub(r"(?s)\{#.*?#\}|\{%.*?%\}|\{\{-?\s*config\b.*?\}\}", " ", sql)
    sql = re.sub(r"(?s)\{\{.*?\}\}", _EXPRESSION, sql)
    dialect = dialect and sqlglot_dialect(script_dialect(dialect))
    try:
        query = parse_one(sql, dialect=dialect)
        spelling = {name.name.casefold(): name.name for name in query.find_all(exp.Identifier)}
        if isinstance(query, exp.Query) and query.is_star:
            query = qualify(query, dialect=dialect, validate_qualify_columns=False)
    except (SqlglotError, RecursionError):
        return [], False
    selects = query.selects if isinstance(query, exp.Query) else []
    names = (select.output_name for select in selects if isinstance(select, exp.Alias | exp.Column))
    written = (spelling.get(name.casefold()) for name in names)  # expanding `*` folds case and makes up names
    known = [name for name in written if name and _EXPRESSION not in name]
    return known, 0 < len(known) == len(selects) and not has_logic
