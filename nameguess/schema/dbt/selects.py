"""The columns of a model that has not been built, from its SQL."""

import re

from sqlglot import Dialect, ErrorLevel, exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify_columns import qualify_columns

_EXPRESSION = "jinja__"


def selected_names(sql: str, dialect: str | None) -> list[str]:
    """The names that the model selects. Those that Jinja makes, or `*` takes from another model, are unknown."""
    sql = re.sub(r"(?s)\{#.*?#\}|\{%.*?%\}|\{\{-?\s*config\b.*?\}\}", " ", sql)
    sql = re.sub(r"(?s)\{\{.*?\}\}", _EXPRESSION, sql)
    dialect = dialect if dialect and Dialect.get(dialect) else None
    try:
        query = parse_one(sql, dialect=dialect, error_level=ErrorLevel.IMMEDIATE)
        if isinstance(query, exp.Query) and query.is_star:
            query = qualify_columns(query, {}, infer_schema=True, allow_partial_qualification=True)
    except (SqlglotError, RecursionError):
        return []
    selects = query.selects if isinstance(query, exp.Query) else []
    names = (select.output_name for select in selects if isinstance(select, exp.Alias | exp.Column))
    return [name for name in names if name != "*" and _EXPRESSION not in name and not re.fullmatch(r"_col_\d+", name)]
