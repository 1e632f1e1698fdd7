"""Cut a script into statements as the database's client would, in one pass that skips data and routines."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from nameguess.formats.sql.dialects import Dialect
from nameguess.schema.table import SAMPLE_ROWS

_FLAGS = re.IGNORECASE | re.DOTALL
_SPACE = r"(?:\s|/\*[^*]{0,200}\*/|--[^\n]{0,200}\n)+"
_OTHER = "SEQUENCE|INDEX|ROLE|USER|SCHEMA|DATABASE|TYPE|ON|AS|FOR|TO|IS|RETURNS|CREATE|DROP|ALTER|A|THE"
_MODIFIER = rf"(?:ALGORITHM|DEFINER)\s*=\s*\S+|OR\s+ALTER|\$?\{{+[\w. ]*\}}+|(?!(?:{_OTHER})\s)\w+"
ODD_CREATE = re.compile(rf"(?is)CREATE\b(?:(?!\s(?:{_OTHER})\s)[^(]){{0,300}}?\s(?:TABLE|VIEW)\s")
"""A definition whose opening words are not understood."""
CREATE = (
    rf"(?:CREATE{_SPACE}(?:(?:{_MODIFIER}){_SPACE}){{0,8}}?(?:TABLE|VIEW)|ATTACH\s+(?:MATERIALIZED\s+)?(?:TABLE|VIEW)"
    r"|REPLACE\s+(?:RECURSIVE\s+)?(?:VIEW|TABLE)|CT(?=\s+[\w.]+\s*\())\b"
)
"""How the definition of a table or a view starts."""
TEMPLATE = (
    r"\{\{[^{}]{1,200}\}\}|[$#]?\{[\w:.-]{1,80}\}|\$\(\w+\)|%\w+%|%\(\w+\)s|@\w+@|&&?\w+\.(?=\w)"
    r"|(?:(?<![\w:])[@:$%]\w+|&&?\w+|<\w+>|#\w+#|:\"\w+\")(?=\.)|(?:(?<=TABLE )|(?<=VIEW )|(?<=EXISTS ))[@:$&]\w+"
)
"""A variable that a client or a build tool fills in, where it stands for a name."""
_ROUTINE = re.compile(
    r"(?:CREATE\s+(?:OR\s+\w+\s+)?|REPLACE\s+|ALTER\s+)(?:DEFINER\s*=\s*\S+\s+|(?:NON)?EDITIONABLE\s+)?"
    r"(?:PROC|PROCEDURE|FUNCTION|TRIGGER|EVENT|PACKAGE)\b",
    _FLAGS,
)
_DELIMITER = re.compile(r"(?:DELIMITER|--#SET\s+TERMINATOR|SET\s+TERM)[ \t]+(\S+)[^\n]*", _FLAGS)
_CONNECT = re.compile(r"\\c(?:onnect)?[ \t]+[^\s;][^\n;]*")
_COPY = re.compile(r"\\?COPY\b[^;]{1,20000}?\bFROM\s+stdin\b", _FLAGS)
_JINJA = r"\{%.{0,2000}?%\}|\{#.{0,2000}?#\}"
_TO_SEMICOLON = r"(?:GO|SOURCE|CONNECT)\b[^\n;]*"
_CONDITIONAL = re.compile(r"/\*M?!\d*|\*/")
_STARTS = rf"\b(?:{CREATE}|COMMENT\s+ON\s+(?:COLUMN|TABLE)\b|ALTER\s+TABLE\s)"
NAMES_STATEMENTS = re.compile(r"(?:GRANT|REVOKE|DENY|SHOW|(?:NO)?AUDIT|EXPLAIN|INSERT|REPLACE\s+INTO)\b", _FLAGS)
"""In these, CREATE TABLE is a right or a topic, and defines nothing."""


class Statement(NamedTuple):
    start: int
    sql: str
    data: tuple[str, ...] = ()
    """The first lines that follow `COPY ... FROM stdin`."""
    joined: bool = False
    """Whether nothing ended the statement before it."""
    in_routine: bool = False


class UnclosedError(ValueError):
    def __init__(self, start: int, opening: str) -> None:
        super().__init__(f"{opening} is never closed")
        self.start = start


def statements(text: str, dialect: Dialect) -> Iterator[Statement]:
    position, delimiter, joined, in_routine = 0, ";", False, False
    while position < len(text):
        start = position
        if command := _DELIMITER.match(text, start):
            position, delimiter = command.end(), command[1]
        elif command := _CONNECT.match(text, start):
            position = command.end()
            yield Statement(start, command[0])
        elif (gap := _gap(dialect).match(text, start)) and not _COPY.match(gap[0]):
            position = gap.end()
        else:
            end, position, ending = (gap.end(), gap.end(), "batch") if gap else _end(text, start, dialect, delimiter)
            sql = text[start:end]
            if sql.startswith(("/*!", "/*M!")):  # mysqldump wraps its views in conditional comments
                sql = _CONDITIONAL.sub(" ", sql).strip()
            in_routine = in_routine or bool(_ROUTINE.match(sql))
            if _COPY.match(sql):
                data, position = _copy_data(text, position)
                yield Statement(start, sql.lstrip("\\"), data)
            else:
                for first, last in pairwise([0, *(() if in_routine else _inner_starts(sql, dialect)), len(sql)]):
                    yield Statement(start + first, sql[first:last], (), joined or first > 0, in_routine)
            joined, in_routine = ending == "next", in_routine and ending != "batch"


def _inner_starts(sql: str, dialect: Dialect) -> list[int]:
    """Where definitions start in the middle of a line: after a condition, or in CREATE SCHEMA."""
    if NAMES_STATEMENTS.match(sql) or not re.compile(_STARTS, _FLAGS).search(sql, 1):
        return []
    matches = re.finditer(rf"{passed_over(dialect)}|(?P<start>{_STARTS})", sql, _FLAGS)
    return [match.start() for match in matches if match["start"] and match.start()]


def first_rows(insert: str, dialect: Dialect) -> str:
    """An INSERT statement, cut after the rows that a sample needs."""
    matches = re.finditer(rf"{_quoted(dialect)}|(?P<seam>\))\s*,\s*\(", insert, _FLAGS)
    last = next(islice((match for match in matches if match["seam"]), SAMPLE_ROWS - 1, None), None)
    return insert[: last.start() + 1] if last else insert


def _end(text: str, start: int, dialect: Dialect, delimiter: str) -> tuple[int, int, str]:
    """Where the statement ends, where the next may start, and what ends it. A `batch` also ends a routine's body."""
    for match in _scanner(dialect, delimiter).finditer(text, start):
        if match.lastgroup == "unclosed":
            raise UnclosedError(match.start(), match[0])
        if match.lastgroup in ("batch", "statement", "next"):
            return match.start(), match.end(), match.lastgroup
    return len(text), len(text), "batch"


def _copy_data(text: str, position: int) -> tuple[tuple[str, ...], int]:
    end = text.find("\n\\.", position)
    end = len(text) if end < 0 else end
    lines = islice(re.compile(r"\n(.*)").finditer(text, position, end), SAMPLE_ROWS)
    return tuple(line[1] for line in lines), end


@cache
def _gap(dialect: Dialect) -> re.Pattern[str]:
    """What may stand between statements: space, comments and the commands of any client."""
    commands = r"[\\#!@:%]|//|/(?!\*)|\.[a-z]|(?:REM|REMARK|PROMPT|SPOOL|WHENEVER|ECHO)\b"
    if dialect.name == "oracle":
        commands += r"|(?:SET|DEFINE|COLUMN|PRO)\b"
    return re.compile(rf"\s+|(?!/\*M?!)(?:{_comment(dialect)})|{_JINJA}|(?:{commands})[^\n]*|{_TO_SEMICOLON}", _FLAGS)


@cache
def _scanner(dialect: Dialect, delimiter: str) -> re.Pattern[str]:
    # Many scripts have no semicolons, so the words that can only begin a statement also end one.
    batch, statement = re.escape(delimiter) + r"|\n[ \t]*(?:/|GO)[ \t]*(?=\n|\Z)", "(?!)"
    following = r"\n(?=[ \t]*(?:CREATE\s|ALTER\s+TABLE\s|(?:COMMENT|LABEL)\s+ON\s))"
    stops = re.escape(delimiter[0]) + r"\n"
    if dialect.name == "tsql":
        batch, statement, stops = r"\n[ \t]*GO[ \t\d;]*(?=\n|--|\Z)", ";", r";\s\["
        following = r"\s(?=(?:CREATE|ALTER\s+TABLE|EXEC|EXECUTE|INSERT|USE)\s|(?:SET|DECLARE)\s+@)"
    ordinary = rf"(?:[^'\"`$/#{{\[\-{stops}]++|{_quoted(dialect)}|{_comment(dialect)})++"
    return re.compile(
        rf"(?P<batch>{batch})|(?P<statement>{statement})|(?P<next>{following})|{_remark(dialect)}|{_long_string(dialect)}"
        rf"|{ordinary}|(?P<unclosed>['\"`]|/\*)|.",
        _FLAGS,
    )


@cache
def passed_over(dialect: Dialect) -> str:
    """A pattern for strings, quoted names and comments. The group `remark` holds those that sqlglot would not know."""
    return rf"(?P<remark>{_remark(dialect)})|{_long_string(dialect)}|{_quoted(dialect)}|{_comment(dialect)}"


def _remark(dialect: Dialect) -> str:
    """Jinja's tags, and the comments of other clients. As `#` is also an operator, it must start a line or an item."""
    own = "(?!)" if dialect.name == "mysql" else r"(?:(?<=[\n,(])|(?<=[\n,(] )|(?<=  )|(?<=\t))(?:#(?=[\s#])|//)[^\n]*"
    return rf"{_JINJA}|{own}"


def _long_string(dialect: Dialect) -> str:
    if dialect.name == "oracle":
        return r"(?:(?<=\Wq)|(?<=\Wnq))'(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|(?P<mark>.).*?(?P=mark))'"
    if dialect.name in ("mysql", "bigquery", "sqlite", "tsql", "hive", "db2", "teradata"):
        return "(?!)"
    return r"(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$)(?!\.).*?(?:(?P=tag)|\Z)"


def _comment(dialect: Dialect) -> str:
    line = {"mysql": r"--(?!\S)|#", "bigquery": "--|#", "snowflake": "--|//"}.get(dialect.name, "--")
    nested = r"/\*(?:[^*/]++|/(?!\*)|\*(?!/)|/\*.*?\*/){0,500}+\*/|" if dialect.name in ("postgres", "tsql") else ""
    return rf"(?:{line})[^\n]*|{nested}/\*.*?\*/"


def _quoted(dialect: Dialect) -> str:
    """A string or a quoted name. A doubled quote reads as two of them in a row."""
    escaping = r"'(?:[^'\\]++|\\.|'')*+'"
    forms = {
        **dict.fromkeys(("mysql", "hive", "spark", "databricks"), (escaping, r'"(?:[^"\\]++|\\.)*+"')),
        "bigquery": ["'''.*?'''", '""".*?"""', escaping, r'"(?:[^"\\]++|\\.)*+"', r"`(?:[^`\\]++|\\.)*+`"],
        "oracle": [r"(?<!\Wq)(?<!\Wnq)'[^']*+(?:''[^']*+)*+'"],
        "tsql": ["'[^']*+'", r"\[[^\]]*+(?:\]\][^\]]*+)*+\]"],
        "sqlite": ["'[^']*+'", r"\[[^\]]*+\]"],
    }.get(dialect.name, [escaping] if dialect.backslashes else [rf"(?<=\We){escaping}", "'[^']*+'"])
    return "|".join([*forms, '"[^"]*+"', "`[^`]*+`"])
