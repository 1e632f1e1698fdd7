"""A statement as sqlglot's tokens, nested by their brackets.

sqlglot's parser gives up on a whole table for one storage clause that it does not know, and real DDL is full of them.
Reading tokens lets us step over what does not matter.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import sqlglot

from nameguess.formats.ddl.statements import TEMPLATE, passed_over
from nameguess.formats.sql.dialects import Dialect

QUOTED, STRING, GROUP = '"', "'", "("
MAX_STATEMENT = 2_000_000
MAX_BRACKETS = 200
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Token(NamedTuple):
    key: str
    """A bare word in upper case, a sign, or one of QUOTED, STRING and GROUP."""
    text: str
    start: int
    end: int
    items: Sequence[list["Token"]] = ()
    """What a group holds, cut at its commas. Each item ends with its comma, or with the closing bracket."""

    @property
    def is_name(self) -> bool:
        return self.key == QUOTED or self.key[0].isalnum() or self.key[0] == "_"


END = Token(" ", "", 0, 0)


class Phrase:
    """A run of tokens that is read from left to right."""

    def __init__(self, tokens: Sequence[Token], sql: str, dialect: Dialect, end: int) -> None:
        self.tokens, self.sql, self.dialect, self.end = tokens, sql, dialect, end
        self.keys = tuple(token.key for token in tokens)
        self.at = 0

    @classmethod
    def of(cls, sql: str, dialect: Dialect) -> "Phrase":
        return cls(_nested(tokens_in(sql, dialect)), sql, dialect, len(sql))

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def next(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def take(self, *choices: str) -> str:
        """Step over the first of `choices` that comes next, such as "IF NOT EXISTS", and return it."""
        for choice in choices:
            keys = tuple(choice.split())
            if self.keys[self.at : self.at + len(keys)] == keys:
                self.at += len(keys)
                return choice
        return ""

    def after(self, words: str) -> "Phrase | None":
        """What follows the next occurrence of `words`."""
        keys = tuple(words.split())
        for i in range(self.at, len(self.keys)):
            if self.keys[i] == keys[0] and self.keys[i : i + len(keys)] == keys:
                return Phrase(self.tokens[i + len(keys) :], self.sql, self.dialect, self.end)
        return None

    def part(self, start: int, stop: int) -> "Phrase":
        end = self.tokens[stop].start if stop < len(self.tokens) else self.end
        return Phrase(self.tokens[start:stop], self.sql, self.dialect, end)

    def items(self) -> list["Phrase"]:
        """The items of the group that comes next; none if no group does."""
        items = self.next().items if self.peek().key == GROUP else ()
        return [Phrase(item[:-1], self.sql, self.dialect, item[-1].start) for item in items if len(item) > 1]

    def clauses(self) -> list["Phrase"]:
        """The rest, cut at its commas."""
        cuts = [i for i in range(self.at, len(self.keys)) if self.keys[i] == ","]
        return [
            self.part(first + 1, last)
            for first, last in zip([self.at - 1, *cuts], [*cuts, len(self.keys)], strict=True)
        ]

    def word(self) -> Token:
        """One name. The tokenizer cuts some bare ones, such as `2nd`, `qty#` and `my-project`, into several tokens."""
        token = self.next()
        if not token.is_name and token.key != STRING:
            raise ValueError(f"expected a name, found {self.sql[token.start : token.end][:20] or 'nothing'}")
        while token.key not in (QUOTED, STRING) and (more := self.peek()).start == token.end:
            if more.key == QUOTED or not (more.is_name or more.key in "#$-@"):
                break
            token = Token(token.key + more.key, token.text + more.text, token.start, self.next().end)
        return token

    def name(self) -> list[Token]:
        """The parts of a qualified name."""
        parts = [self.word()]
        while self.take(". .", ".", *["/"] * (self.dialect.name == "db2")):
            parts.append(self.word())
        if self.dialect.name == "db2":  # db2look pads the names of schemas
            return [part._replace(text=part.text.rstrip()) for part in parts]
        if self.dialect.name in ("bigquery", "hive"):  # one pair of quotes may hold all the parts
            return [part._replace(text=text) for part in parts for text in part.text.split(".")]
        return parts

    def string(self) -> str:
        """The text of the strings that come next; empty for NULL."""
        text = ""
        while self.peek().key == STRING:
            text += self.next().text
        return text

    def stored(self, name: Token) -> str:
        return name.text if name.key in (QUOTED, STRING) else self.dialect.fold(name.text)


@cache
def sqlglot_dialect(dialect: Dialect) -> Any:
    return sqlglot.Dialect.get_or_raise(dialect.name if dialect.name != "db2" else "")


def masked(sql: str, dialect: Dialect) -> str:
    """Text of the same length that sqlglot can read: template variables become names, and foreign remarks blank."""

    def mask(found: re.Match[str]) -> str:
        if found["variable"]:
            return re.sub(r"\W", "_", found[0])
        return " " * len(found[0]) if found["remark"] else found[0]

    return _maskable(dialect).sub(mask, sql) if re.search(r"[{@&:$<%#]|//|(?i:\n\s*REM\b)", sql) else sql


@cache
def _maskable(dialect: Dialect) -> re.Pattern[str]:
    return re.compile(rf"(?P<variable>{TEMPLATE})|{passed_over(dialect)}", re.IGNORECASE | re.DOTALL)


def tokens_in(sql: str, dialect: Dialect) -> list[Token]:
    if len(sql) > MAX_STATEMENT:
        raise ValueError(f"it has {len(sql):,} characters, and the limit is {MAX_STATEMENT:,}")
    try:
        found = sqlglot_dialect(dialect).tokenize(text := masked(sql, dialect))
    except sqlglot.TokenError:
        raise ValueError("its quotes or comments do not match up") from None
    tokens = []
    for token in found:
        kind, start, end = token.token_type.name, token.start, token.end + 1
        if kind == "IDENTIFIER":
            tokens.append(Token(QUOTED, token.text, start, end))
        elif kind == "UNICODE_STRING":
            spelled = re.sub(r"\\([\da-fA-F]{4})", lambda code: chr(int(code[1], 16)), token.text)
            tokens.append(Token(STRING, spelled.encode(errors="replace").decode(), start, end))
        elif kind.endswith("STRING"):
            tokens.append(Token(STRING, token.text, start, end))
        else:
            for word in text[start:end].split():  # PRIMARY KEY is one token
                start = text.index(word, start)
                tokens.append(Token(word.upper(), sql[start : start + len(word)], start, start + len(word)))
    return tokens


def _nested(tokens: list[Token]) -> list[Token]:
    items: list[list[Token]] = [[]]
    outer: list[tuple[Token, list[list[Token]]]] = []
    for token in tokens:
        generic = token.key == "<" and items[-1] and items[-1][-1].key in ("STRUCT", "ARRAY", "MAP", "UNIONTYPE")
        if token.key in ("(", "[", "{") or generic:
            if len(outer) == MAX_BRACKETS:
                raise ValueError(f"its brackets nest deeper than the limit of {MAX_BRACKETS}")
            outer.append((token, items))
            items = [[]]
            continue
        items[-1].append(token)
        if outer and token.key == ",":
            items.append([])
        elif outer and token.key == _CLOSING[outer[-1][0].key]:
            inner, (opening, items) = items, outer.pop()
            items[-1].append(Token(GROUP, opening.key, opening.start, token.end, inner))
    if outer:
        raise ValueError(f"{outer[-1][0].key} is never closed")
    return items[0]
