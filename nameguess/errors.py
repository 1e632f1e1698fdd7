"""The one exception that users are meant to see."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class NameguessError(Exception):
    """A problem that the user can mend. Its message is one line: what, why and, if known, the fix."""


class MissingExtraError(NameguessError):
    """An optional dependency is not installed."""


ErrorHandler = Callable[[NameguessError], None]
"""Told about each input that cannot be read. If it returns, the other inputs are still done."""


def fail(error: NameguessError) -> None:
    raise error


def first_line(error: BaseException) -> str:
    """A library's exception as a cause that fits in a one-line message."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0]


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, to name the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs the '{extra}' extra ({error.name} is missing): "
            f'run pip install ".[{extra}]" in a clone of nameguess'
        ) from error
