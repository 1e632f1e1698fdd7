"""MySQL's script for comments, which restates a column only if its definition is still the one that was read.

SQL cannot read SHOW CREATE TABLE. So the script hashes what `information_schema` says of each column, and looks for the
hash that is worked out here from the definition. A definition that is misread here finds none, and is skipped.
"""

import hashlib
import re
from collections.abc import Sequence

from nameguess.formats.ddl.tokens import GROUP, STRING, Phrase
from nameguess.formats.sql.comments import by_statement, mysql_clause, sql_name
from nameguess.formats.sql.guards import schema_of
from nameguess.formats.sql.mysql import MYSQL, alter_table, inherits_collation, lock_table
from nameguess.formats.sql.plan import Change, Skip, by_table
from nameguess.schema.table import Column

_FLAGS = ("AUTO_INCREMENT", "ON UPDATE", "INVISIBLE", "STORED", "WITHOUT SYSTEM VERSIONING")
_HERE = "{0}_schema = @schema AND table_name = @table"
# For each column `hash:inherited:collation,`, and the table's own comment.
_LOOK = f"""
SELECT
  (SELECT group_concat(concat(
      left(sha2(convert(concat_ws('|', column_name, column_comment,
        replace(replace(convert(column_type USING utf8mb4), 'bigint(20)', 'bigint'), 'int(11)', 'int'), is_nullable,
        coalesce(nullif(convert(generation_expression USING utf8mb4), ''),
          convert(column_default USING utf8mb4), 'NULL'),
        {", ".join(f"upper(extra) LIKE '%{flag}%'" for flag in _FLAGS)} /*!80003 , srs_id */
        /*M! , (SELECT max(check_clause) FROM information_schema.check_constraints
          WHERE {_HERE.format("constraint")} AND constraint_name = column_name) */
      ) USING utf8mb4), 256), 16),
      ':', coalesce(collation_name = table_collation, 1), ':', coalesce(collation_name, ''), ',') SEPARATOR '')
    FROM information_schema.columns WHERE {_HERE.format("table")}),
  hex(table_comment)
INTO @columns, @comment FROM information_schema.tables WHERE {_HERE.format("table")} AND @locked"""
_USUAL_WIDTHS = {"bigint(20)": "bigint", "int(11)": "int"}


def mysql_statements(changes: Sequence[Change]) -> list[str]:
    text = MYSQL.literal
    look = _LOOK.replace("'", "''")
    statements = ["SET SESSION group_concat_max_len = 1000000", f"PREPARE look FROM '{look}'"]
    for group in by_table(changes):
        name = sql_name(group[0].table)
        statements += [
            f"SET @schema = {schema_of(name, MYSQL)}, @table = {text(name[-1])}, @columns = '', @comment = NULL"
        ]
        statements += [lock_table(name), "SET @locked = @@error_count = 0", "EXECUTE look"]
        for part in by_statement(group, MYSQL):
            clauses = "".join(f",\n  IF({_unchanged(c)}, {text(mysql_clause(c))}, NULL)" for c in part)
            start = text(alter_table(name, bool(part[0].column)))
            statements += [f"SET @statement = coalesce(concat({start}, nullif(concat_ws(', '{clauses}), '')), 'DO 0')"]
            statements += ["PREPARE chosen FROM @statement", "EXECUTE chosen"]
        names = "".join(f",\n  IF({_unchanged(change)}, NULL, {text(change.name)})" for change in group)
        statements += ["UNLOCK TABLES", f"SET @skipped = concat_ws(', '{names})"]
        statements += [
            f"SELECT concat('Skipped ', @skipped, ': {Skip.CHANGED}') AS note FROM dual WHERE @skipped <> ''"
        ]
    return statements


def _unchanged(change: Change) -> str:
    if not change.column:
        return f"@comment = '{change.before.encode().hex().upper()}'"
    definition = Phrase.of(change.column.definition, MYSQL)
    collation = rest.peek().text.lower() if (rest := definition.after("COLLATE")) else ""
    inherited = inherits_collation(definition) or not (collation or definition.after("CHARACTER SET"))
    ending = f"{1 if inherited else '_'}:{f'{collation},' if collation or not inherited else ''}"
    return " OR ".join(f"@columns LIKE {MYSQL.literal(f'%{h}:{ending}%')}" for h in _hashes(change.column, definition))


def _hashes(column: Column, definition: Phrase) -> list[str]:
    """One for each way in which MariaDB or MySQL may spell the default."""
    sql, keys = column.definition, definition.keys
    # Neither strings nor brackets, but with the attributes that stand in conditional comments.
    words = " ".join([*keys, *re.findall(r"/\*M?!\d+ (.*?) ?\*/", re.sub(r"'(?:[^'\\]|\\.)*'", "", sql))])
    words = words.replace("PERSISTENT", "STORED")
    kind = column.type if "'" in column.type else column.type.lower().replace(", ", ",")
    kind = _USUAL_WIDTHS.get(first := kind.partition(" ")[0], first) + kind[len(first) :]
    kind += "".join(re.findall(r" /\*M!\d+ COMPRESSED\*/", sql))
    check = _inside(rest) if (rest := definition.after("CHECK")) else None
    flags = [str(int(flag in words)) for flag in _FLAGS]
    tail = [*flags, *re.findall(r"SRID (\d+)", words), *filter(None, [check])]
    head = [column.name, column.comment, kind, "NO" if "NOT NULL" in words else "YES"]
    facts = ("|".join([*head, value, *tail]) for value in dict.fromkeys(_values(definition)))
    return [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] for text in facts]


def _values(definition: Phrase) -> list[str]:
    """The spellings of the default, or of the expression that generates the column."""
    if not (rest := definition.after("AS") or definition.after("DEFAULT")):
        return ["NULL"]
    first = last = rest.next()
    while rest.peek().start == last.end:  # as in `-1`, `b'1'` and `now(3)`
        last = rest.next()
    written = definition.sql[first.start : last.end]
    if first.key == GROUP:
        return [written, written[1:-1], re.sub(r"[\\']", r"\\\g<0>", written[1:-1])]
    if first.key == STRING and written.startswith("'"):
        return [written, first.text, *([f"0x{first.text.encode().hex().upper()}"] * ("BINARY" in definition.keys[0]))]
    return [written]


def _inside(phrase: Phrase) -> str:
    return phrase.sql[phrase.peek().start + 1 : phrase.peek().end - 1]
