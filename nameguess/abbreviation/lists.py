"""A user's list of full forms."""

import io
import sys
from pathlib import Path

from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import decode, naming_errors, read_text


def read_full_forms(path: Path, encoding: str | None = None) -> list[str]:
    """One for each line, empty ones included. `-` is standard input."""
    ReadOptions(encoding)  # refuses an unknown one
    with naming_errors(path):
        text = decode(sys.stdin.buffer.read(), encoding) if str(path) == "-" else read_text(path, encoding)
    return [line.strip() for line in io.StringIO(text, newline=None)]
