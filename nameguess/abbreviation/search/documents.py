"""Read a corpus as titled passages, a line at a time."""

import bz2
import gzip
import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nameguess.errors import fail
from nameguess.formats.readers.folders import walk
from nameguess.formats.readers.text import HEAD_BYTES, UnreadableError, encoding_of, naming_errors

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_LONGEST_LINE = 1 << 24
_TITLE = re.compile(r"\s*([^\s。，,；：:]{0,40})")
_PASSAGE = re.compile(r"\S.{0,159}[^。！？；\n]{0,240}[。！？；]?")
"""About a search engine's snippet, ending with a sentence where it can."""


def corpus_files(paths: Sequence[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        with naming_errors(path):
            path.stat()
        files += walk(path, fail)
    return list(dict.fromkeys(files))


def passages(file: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    """A line is a document: plain text, whose first words are its title, or JSON with `text` and maybe `title`."""
    with naming_errors(file), _OPENERS.get(file.suffix.lower(), open)(file, "rb") as stream:
        encoding = encoding or encoding_of(stream.read(HEAD_BYTES))[0]
        stream.seek(0)
        lines = io.TextIOWrapper(stream, encoding)
        try:
            while line := lines.readline(_LONGEST_LINE):
                title, text = _document(line.lstrip("\ufeff"))
                yield from ((title, passage) for passage in _PASSAGE.findall(text))
        except UnicodeError as error:
            raise UnreadableError(f"this is not {encoding} text: give its encoding with --encoding") from error


def _document(line: str) -> tuple[str, str]:
    try:
        record = json.loads(line) if line.startswith("{") else {}
    except ValueError:
        record = {}
    text = str(record.get("text", line))
    return str(record.get("title") or _TITLE.findall(text[:200])[0])[:200], text
