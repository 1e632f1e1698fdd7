"""Standard streams that may be closed, full or slow: results are written whole or the command fails, in one line."""

import io
import os
import select
import sys
from contextlib import suppress
from typing import Any, TextIO

import click

from nameguess.errors import first_line


class _Results(io.FileIO):
    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest:
                if (written := super().write(rest)) is None:  # a non-blocking pipe is full
                    select.select([], [self], [])
                rest = rest[written or 0 :]
        except BrokenPipeError:  # click ends the command quietly
            raise
        except OSError as error:
            raise click.ClickException(f"standard output cannot be written: {first_line(error)}") from error
        return len(data)


class _Notes(io.FileIO):
    """A note that nobody can read must not cost the results."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            super().write(data)
        return len(data)


def guard_streams() -> None:
    """A closed stream gets the null device, so that no file takes its number. As output, it refuses every write."""
    for number, access in enumerate([os.O_RDONLY, os.O_RDONLY, os.O_WRONLY]):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, access), True)
    sys.stdin = sys.stdin or io.TextIOWrapper(open(0, "rb", closefd=False))  # noqa: SIM115
    if os.name == "posix" and sys.stdout is sys.__stdout__:  # a Windows console is not a file
        sys.stdout = _text(_Results(1, "w", closefd=False), sys.stdout)
    if os.name == "posix" and sys.stderr is sys.__stderr__:
        sys.stderr = _text(_Notes(2, "w", closefd=False), sys.stderr)


def _text(file: io.FileIO, like: TextIO | None) -> TextIO:
    return io.TextIOWrapper(file, like.encoding if like else "utf-8", "backslashreplace", write_through=True)
