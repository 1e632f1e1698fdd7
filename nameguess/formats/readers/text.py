"""Bytes to text, for whole files and for their heads."""

import codecs
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import chardet

from nameguess.errors import NameguessError, first_line
from nameguess.formats.sql.urls import redact

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030")
"""What detection chooses among. A header is too short to tell more of them apart."""

HEAD_LINES = 50
HEAD_BYTES = 4 << 20
WHOLE_BYTES = 1 << 30
_CHUNK = 16 << 10


class UnreadableError(NameguessError):
    """The cause alone; `naming_errors` adds the file."""


@contextmanager
def naming_errors(name: object) -> Iterator[None]:
    """Turn whatever is wrong with a file into one line that names it. The name may be a URL in the wrong place."""
    try:
        yield
    except (UnreadableError, OSError, EOFError, zlib.error) as error:
        raise NameguessError(f"{redact(str(name))}: {first_line(error)}") from error


@dataclass(frozen=True)
class Head:
    text: str
    whole: bool
    """Whether the file ends where the text does."""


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
            return Head(decode(data, encoding, whole=False), whole=False)
    return Head(decode(data, encoding), whole=True)


def encoding_of(data: bytes) -> str:
    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise UnreadableError("this is not a text file, or needs --encoding")
    return encoding


def decode(data: bytes, encoding: str | None = None, whole: bool = True) -> str:
    encoding = encoding or encoding_of(data)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data, final=whole)
    except UnicodeError as error:
        raise UnreadableError(f"this is not {encoding} text: give its encoding with --encoding") from error
    return text.lstrip("\ufeff")
