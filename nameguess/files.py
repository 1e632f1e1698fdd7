"""Where the shipped files are, and how to write a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ASSETS = Path(__file__).parent / "assets"


@contextmanager
def replacing(
    target: Path, scratch: Path | None = None, *, keep_suffix: bool = True, durable: bool = False
) -> Iterator[Path]:
    """Yield a path for a file or folder, which takes `target`'s place only if the block succeeds.

    It lies beside `target`, or in `scratch` if that folder is on the same file system. Some libraries choose a format
    by its suffix; without that, a search for such files cannot find a draft that a kill has left. A `durable` file
    is on the disk when the block ends, so that it outlasts a power cut.
    """
    target = target.resolve()
    folder = target.parent
    with suppress(OSError):
        if scratch:
            scratch.mkdir(exist_ok=True)
            folder = (
                scratch if scratch.stat().st_dev == folder.stat().st_dev and os.access(scratch, os.W_OK) else folder
            )
    draft = folder / f".{uuid.uuid4().hex[:12]}.part{target.suffix if keep_suffix else ''}"
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        if durable:
            _sync(draft)
        draft.replace(target)
        if durable:
            with suppress(OSError):  # Windows cannot open a folder
                _sync(target.parent)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def stamp_of(path: Path) -> tuple[int, ...]:
    """Changes whenever the file is saved. Empty if there is none."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
