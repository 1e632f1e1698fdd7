"""Bytes to text, for whole files and for their heads."""

import codecs
import logging
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

import chardet

from nameguess.errors import MissingExtraError, NameguessError, first_line
from nameguess.formats.sql.urls import redact
from nameguess.formats.writers.listing import harmless
from nameguess.schema.table import Table

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "gb18030", "big5hkscs", "cp949", "cp932", "euc_jp"),
)
"""What detection chooses among. A header is too short to tell more of them apart."""

HEAD_LINES = 50
HEAD_BYTES = 4 << 20
WHOLE_BYTES = 1 << 30
_CHUNK = 16 << 10
_FOREIGN_WORD = re.compile(rb"\w{0,20}+[\x80-\xff][^\s,;'\"]*")
_input: ContextVar[object] = ContextVar("input", default=None)
_log = logging.getLogger(__name__)


class UnreadableError(NameguessError):
    """The cause alone; `naming_errors` adds the file."""


@contextmanager
def naming_errors(name: object) -> Iterator[None]:
    """Turn whatever is wrong with a file into one line that names it. The name may be a URL in the wrong place."""
    outer = _input.set(name)
    try:
        yield
    except (UnreadableError, MissingExtraError, OSError, EOFError, zlib.error) as error:
        raise NameguessError(f"{redact(str(name))}: {first_line(error)}") from error
    finally:
        _input.reset(outer)


def warn(doubt: str) -> None:
    """Log a doubt about the file that `naming_errors` names."""
    if name := _input.get():
        _log.warning(harmless(f"Warning: {redact(str(name))}: {doubt}"))


def note(fact: str) -> None:
    """Tell the user how the file that `naming_errors` names was understood."""
    _log.warning(harmless(f"{redact(str(_input.get()))}: {fact}"))


@dataclass(frozen=True)
class Head:
    text: str
    whole: bool
    """Whether the file ends where the text does."""
    guessed: str = ""
    """The encoding, if it is only a guess."""


def read_whole(path: Path, advice: str = "split it") -> bytes:
    if path.stat().st_size > WHOLE_BYTES:
        raise UnreadableError(f"the file is over the limit of {WHOLE_BYTES >> 20:,} MB: {advice}")
    return path.read_bytes()


def read_text(path: Path, encoding: str | None = None) -> str:
    with naming_errors(path):
        return decode(read_whole(path), encoding)


def read_head(stream: IO[bytes], encoding: str | None, start: bytes = b"") -> Head:
    """The first lines of a stream, of which `start` has been read already."""
    data = start
    while chunk := stream.read(min(max(len(data), _CHUNK), HEAD_BYTES - len(data))):
        data += chunk
        if len(data) >= HEAD_BYTES or (len(data) >= _CHUNK and data.count(b"\n") > HEAD_LINES):
            return decoded(data, encoding, whole=False)
    return decoded(data, encoding)


def encoding_of(data: bytes) -> tuple[str, bool]:
    """The likeliest encoding, and whether it is sure."""
    if b"\0" not in data[:_CHUNK] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        if data.isascii():
            return "utf-8", True
        # Much ASCII drowns the words that differ between encodings, and makes any file look like cp1252.
        lines = (line[0] for line in re.finditer(rb"(?m)^[^\n\x80-\xff]*+[\x80-\xff].*", data))
        words = (word[0] for line in lines for word in _FOREIGN_WORD.finditer(line))
        data = b" ".join(islice(words, 50_000))
    best, *others = chardet.detect_all(data, True, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    if (encoding := best["encoding"]) is None:
        raise UnreadableError("this is not a text file, or needs --encoding")
    if encoding == "utf-8":
        return encoding, not _may_be_gbk(data.decode(errors="ignore"))
    rival = max((other["confidence"] for other in others), default=0)
    return encoding.lower(), best["confidence"] > 0.9 or best["confidence"] > max(0.15, 5 * rival)


def decoded(data: bytes, encoding: str | None = None, whole: bool = True) -> Head:
    encoding, sure = (encoding, True) if encoding else encoding_of(data)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data, final=whole)
    except UnicodeError as error:
        raise UnreadableError(f"this is not {encoding} text: give its encoding with --encoding") from error
    return Head(text.lstrip("\ufeff"), whole, "" if sure else encoding)


def decode(data: bytes, encoding: str | None = None, whole: bool = True) -> str:
    head = decoded(data, encoding, whole)
    if head.guessed:
        _warn_of_guess(head.guessed)
    return head.text


def doubting(tables: Sequence[Table], guessed: str) -> list[Table]:
    """Mark the tables of a file whose encoding is `guessed`, if that bears on a name or a comment."""
    texts = (text for t in tables for text in (t.comment, *t.sql_name, *(c.name + c.comment for c in t.columns)))
    if not guessed or all(text.isascii() for text in texts):
        return list(tables)
    _warn_of_guess(guessed)
    return [replace(table, encoding_unsure=True) for table in tables]


def _warn_of_guess(encoding: str) -> None:
    warn(f"it was read as {encoding}, which is a guess: confirm or correct that with --encoding")


def _may_be_gbk(text: str) -> bool:
    """A few characters of GBK can be valid UTF-8. They then make a mix of letters that no language has."""
    letters = re.sub(r"[\0-\x7f]", "", text)
    if not 1 < len(set(letters)) <= 12 or max(letters) > "\u07ff":
        return False
    return not any(len(letters.encode(f"cp{page}", "ignore")) == len(letters) for page in range(1250, 1258))
