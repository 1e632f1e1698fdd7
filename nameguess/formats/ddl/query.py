"""The columns that a query selects. sqlglot parses it, and the catalog tells what each `*` stands for."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.tokens import GROUP, QUOTED, Phrase, Token, masked, sqlglot_dialect
from nameguess.schema.table import Column

_STARTS = ("SELECT", "SEL", "WITH", "VALUES", "FROM", GROUP)
_AFTER_WITH = ("NO", "DATA", "CHECK", "LOCAL", "CASCADED", "READ", "UR", "SCHEMA")
_STAR = "only the database knows which columns its * stands for"
_Named = dict[str, "list[Column] | exp.Expr"]
"""The queries that WITH has named."""


def selected(query: Phrase, catalog: Catalog) -> list[Column]:
    keys = query.keys
    start = next((i for i, key in enumerate(keys) if key in _STARTS), None)
    if start is None:
        raise ValueError("only the database knows its columns")
    ends = (i for i in range(start + 1, len(keys) - 1) if keys[i] == "WITH" and keys[i + 1] in _AFTER_WITH)
    tokens = query.tokens[start : next((i for i in ends if keys[i + 2 : i + 3] != ("AS",)), len(keys))]
    sql = query.sql[tokens[0].start : tokens[-1].end]
    for text in (masked(sql, query.dialect), _outline(Phrase(tokens, query.sql, query.dialect, query.end), len(sql))):
        try:
            if tree := sqlglot_dialect(query.dialect).parse(text)[0]:
                return _Query(sql, query, catalog).columns(tree, {})
        except (SqlglotError, RecursionError):
            continue
    raise ValueError("its query cannot be parsed")


def _outline(query: Phrase, length: int) -> str:
    """The query without what sqlglot may not know and names do not need: a blank for each value and clause."""
    select, offset = query.after("SELECT") or query, query.tokens[0].start
    keys, text = select.keys, [" "] * length
    end = next((i for i, key in enumerate(keys) if key == "FROM" and keys[i - 1] != "DISTINCT"), len(keys))
    text[:6] = "SELECT"
    for item in select.part(0, end).clauses():
        if item.tokens:
            aliased = len(item.keys) > 2 and item.keys[-2] == "AS"
            first, last = item.tokens[-2 if aliased else 0].start - offset, item.tokens[-1].end - offset
            text[first:last] = query.sql[first + offset : last + offset]
            if aliased:
                text[item.tokens[0].start - offset] = "0"
            if item.end < select.end:
                text[item.end - offset] = ","
    return masked("".join(text), query.dialect)


class _Query:
    def __init__(self, sql: str, phrase: Phrase, catalog: Catalog) -> None:
        self.sql, self.phrase, self.catalog = sql, phrase, catalog

    def columns(self, node: exp.Expr, named: _Named) -> list[Column]:
        for cte in node.ctes if isinstance(node, exp.Query) else ():
            named = named | {cte.alias.lower(): self._listed(cte) or cte.this}
        if isinstance(node, exp.Subquery | exp.Paren | exp.SetOperation):
            return self.columns(node.this, named)
        if not isinstance(node, exp.Select):
            raise ValueError("only the database knows its columns")
        return [column for item in node.selects for column in self._item(item, node, named)]

    def _item(self, item: exp.Expr, select: exp.Select, named: _Named) -> list[Column]:
        star = item.this if isinstance(item, exp.Column) else item
        if not isinstance(star, exp.Star):
            if item.find(exp.Columns) and not item.alias:
                raise ValueError(_STAR)
            return [self._name(item)]
        columns = self._star(select, item.text("table").lower(), named)
        dropped = {own.name.lower() for own in star.args.get("except_") or ()}
        renamed = {own.this.name.lower(): self._name(own) for own in star.args.get("rename") or ()}
        kept = (column for column in columns if (column.path or [column.name])[0].lower() not in dropped)
        return [renamed.get(column.name.lower(), column) for column in kept]

    def _name(self, item: exp.Expr) -> Column:
        """An alias or a column's name. An expression without one is named as the database would."""
        inner = item
        while isinstance(inner, exp.Paren) or (isinstance(inner, exp.Cast) and self.phrase.dialect.name == "postgres"):
            inner = inner.this
        name = inner.args.get("alias") or (inner.expression if isinstance(inner, exp.Dot) else inner.this)
        if isinstance(inner, exp.Alias | exp.Column | exp.Dot | exp.Subquery) and isinstance(name, exp.Identifier):
            return self._column(name)
        text = inner.sql(sqlglot_dialect(self.phrase.dialect), unsupported_level=ErrorLevel.IGNORE)
        if self.phrase.dialect.name == "postgres":
            text = text.partition("(")[0].lower() if isinstance(inner, exp.Func) and "(" in text else "?column?"
        return Column(inner.alias or text)

    def _star(self, select: exp.Select, alias: str, named: _Named) -> list[Column]:
        sources = [*self._sources(select)]
        if alias:
            sources = [(source, None) for source, _ in sources if source.alias_or_name.lower() == alias]
        if not sources or (select.args.get("laterals") and not alias):
            raise ValueError(_STAR)
        columns: list[Column] = []
        for source, join in sources:
            new = self._source(source, named)
            shared = {own.name.lower() for own in join.args.get("using") or ()} if join else set()
            if join and join.method == "NATURAL":
                shared = {c.name.lower() for c in columns} & {c.name.lower() for c in new}
            if self.phrase.dialect.name not in ("sqlite", "duckdb"):  # the standard puts those first
                columns.sort(key=lambda column: column.name.lower() not in shared)
            if not (join and join.is_semi_or_anti_join):
                columns += (column for column in new if column.name.lower() not in shared)
        return columns

    def _sources(self, node: exp.Expr, join: exp.Join | None = None) -> Iterator[tuple[exp.Expr, exp.Join | None]]:
        """What a query selects from, with the joins that bring each in. Brackets around joins are opened."""
        if isinstance(node, exp.Select):
            if source := node.args.get("from_"):
                yield from self._sources(source.this)
        elif isinstance(node, exp.Subquery) and not node.alias and isinstance(node.this, exp.Table | exp.Subquery):
            yield from self._sources(node.this, join)
        else:
            yield node, join
        for own in node.args.get("joins") or ():
            yield from self._sources(own.this, own)

    def _source(self, source: exp.Expr, named: _Named) -> list[Column]:
        if source.args.get("pivots"):
            raise ValueError(_STAR)
        if listed := self._listed(source):
            return listed
        if isinstance(source, exp.Subquery | exp.Lateral) and isinstance(source.this, exp.Query):
            return self.columns(source.this, named)
        if not isinstance(source, exp.Table) or not all(isinstance(part, exp.Identifier) for part in source.parts):
            raise ValueError(_STAR)
        if not source.db and (own := named.get(key := source.name.lower())) is not None:
            return own if isinstance(own, list) else self.columns(own, {k: v for k, v in named.items() if k != key})
        return self.catalog.borrow(self.phrase, [self._token(part) for part in source.parts])

    def _listed(self, node: exp.Expr) -> list[Column]:
        """The columns in an alias such as `t(a, b)`."""
        alias = node.args.get("alias")
        return [self._column(own.find(exp.Identifier) or own) for own in getattr(alias, "columns", ())]

    def _column(self, name: exp.Expr) -> Column:
        token = self._token(name)
        stored = self.phrase.stored(token)
        return Column(token.text, sql_name="" if stored == token.text else stored)

    def _token(self, name: exp.Expr) -> Token:
        """The name as the script has it, template variables and all."""
        if name.args.get("quoted") or "start" not in name.meta:
            return Token(QUOTED, name.name, 0, 0)
        text = self.sql[name.meta["start"] : name.meta["end"] + 1]
        return Token(name.name.upper(), text if len(text) == len(name.name) else name.name, 0, 0)
