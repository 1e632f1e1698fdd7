"""Cut a script into statements as the database's client would, in one pass that skips data and routines."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from nameguess.formats.sql.dialects import Dialect
from nameguess.schema.table import SAMPLE_ROWS

_FLAGS = re.IGNORECASE | re.DOTALL
_ROUTINE = re.compile(
    r"CREATE\s+(?:OR\s+\w+\s+)?(?:DEFINER\s*=\s*\S+\s+)?(?:PROC|PROCEDURE|FUNCTION|TRIGGER|EVENT)\b", _FLAGS
)
_DELIMITER = re.compile(r"DELIMITER[ \t]+(\S+)", _FLAGS)
_COPY = re.compile(r"COPY\b.*\bFROM\s+stdin\b", _FLAGS)
_CONDITIONAL = re.compile(r"/\*!\d*|\*/")


class Statement(NamedTuple):
    start: int
    sql: str
    data: tuple[str, ...] = ()
    """The first lines that follow `COPY ... FROM stdin`."""


class UnclosedError(ValueError):
    def __init__(self, start: int, opening: str) -> None:
        super().__init__(f"{opening} is never closed")
        self.start = start


def statements(text: str, dialect: Dialect) -> Iterator[Statement]:
    position, delimiter, in_routine = 0, ";", False
    while True:
        while gap := _gap(dialect).match(text, position):
            position = gap.end()
        if position >= len(text):
            return
        if dialect.name == "mysql" and (command := _DELIMITER.match(text, position)):
            position, delimiter = command.end(), command[1]
            continue
        start = position
        end, position, ends_batch = _end(text, start, _scanner(dialect, delimiter))
        sql = text[start:end]
        in_routine = in_routine or bool(_ROUTINE.match(sql))
        if _COPY.match(sql):
            data, position = _copy_data(text, position)
            yield Statement(start, sql, data)
        elif not in_routine:  # mysqldump wraps its views in conditional comments
            yield Statement(start, _CONDITIONAL.sub(" ", sql).strip() if sql.startswith("/*!") else sql)
        in_routine = in_routine and not ends_batch


def first_rows(insert: str, dialect: Dialect) -> str:
    """An INSERT statement, cut after the rows that a sample needs."""
    matches = re.finditer(rf"{_quoted(dialect)}|(?P<seam>\))\s*,\s*\(", insert, _FLAGS)
    last = next(islice((match for match in matches if match["seam"]), SAMPLE_ROWS - 1, None), None)
    return insert[: last.start() + 1] if last else insert


def _end(text: str, start: int, scanner: re.Pattern[str]) -> tuple[int, int, bool]:
    """Where the statement ends, where the next may start, and whether a routine's body would end here too."""
    for match in scanner.finditer(text, start):
        if match.lastgroup == "unclosed":
            raise UnclosedError(match.start(), match[0])
        if match.lastgroup in ("batch", "statement"):
            return match.start(), match.end(), match.lastgroup == "batch"
    return len(text), len(text), True


def _copy_data(text: str, position: int) -> tuple[tuple[str, ...], int]:
    end = text.find("\n\\.", position)
    end = len(text) if end < 0 else end
    lines = islice(re.compile(r"\n(.*)").finditer(text, position, end), SAMPLE_ROWS)
    return tuple(line[1] for line in lines), end


@cache
def _gap(dialect: Dialect) -> re.Pattern[str]:
    """What may stand between statements: space, comments and the client's own commands."""
    commands = {"oracle": r"|(?:REM|REMARK|PROMPT|SET|SPOOL|WHENEVER)\b|@|/(?!\*)", "tsql": r"|GO\b|:"}.get(
        dialect.name, ""
    )
    return re.compile(rf"\s+|(?!/\*!)(?:{_comment(dialect)})|(?:\\{commands})[^\n]*", _FLAGS)


@cache
def _scanner(dialect: Dialect, delimiter: str) -> re.Pattern[str]:
    # Many scripts have no semicolons, so the words that can only begin a statement also end one.
    batch, statement = re.escape(delimiter), r"\n(?=[ \t]*(?:CREATE\s|ALTER\s+TABLE\s|COMMENT\s+ON\s))"
    stops, special = re.escape(delimiter[0]) + r"\n", ""
    if dialect.name == "tsql":
        batch, stops = r"\n[ \t]*GO[ \t\d;]*(?=\n|--|\Z)", r";\s\["
        statement = r";|\s(?=(?:CREATE|ALTER\s+TABLE|EXEC|EXECUTE|INSERT|USE)\s)"
    elif dialect.name == "oracle":
        batch += r"|\n[ \t]*/[ \t]*(?=\n|\Z)"
        special = r"(?:(?<=\Wq)|(?<=\Wnq))'(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|(?P<mark>.).*?(?P=mark))'|"
    elif dialect.name not in ("mysql", "bigquery", "sqlite"):
        special = r"(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?:(?P=tag)|\Z)|"
    ordinary = rf"[^'\"`$/#\[\-{stops}]++|{_quoted(dialect)}|{_comment(dialect)}"
    return re.compile(
        rf"(?P<batch>{batch})|(?P<statement>{statement})|{special}(?:{ordinary})++|(?P<unclosed>['\"`]|/\*)|.", _FLAGS
    )


def _comment(dialect: Dialect) -> str:
    line = {"mysql": r"--(?!\S)|#", "bigquery": "--|#", "snowflake": "--|//"}.get(dialect.name, "--")
    return rf"(?:{line})[^\n]*|/\*.*?\*/"


def _quoted(dialect: Dialect) -> str:
    """A string or a quoted name. A doubled quote reads as two of them in a row."""
    escaping = r"'(?:[^'\\]++|\\.|'')*+'"
    forms = {
        "mysql": [escaping, r'"(?:[^"\\]++|\\.)*+"'],
        "bigquery": ["'''.*?'''", '""".*?"""', escaping, r'"(?:[^"\\]++|\\.)*+"', r"`(?:[^`\\]++|\\.)*+`"],
        "oracle": [r"(?<!\Wq)(?<!\Wnq)'[^']*+(?:''[^']*+)*+'"],
        "tsql": ["'[^']*+'", r"\[[^\]]*+(?:\]\][^\]]*+)*+\]"],
        "sqlite": ["'[^']*+'", r"\[[^\]]*+\]"],
    }.get(dialect.name, [escaping] if dialect.backslashes else [rf"(?<=\We){escaping}", "'[^']*+'"])
    return "|".join([*forms, '"[^"]*+"', "`[^`]*+`"])
