"""Where the shipped files are, and how to write a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ASSETS = Path(__file__).parent / "assets"


@contextmanager
def replacing(target: Path, scratch: Path | None = None, *, keep_suffix: bool = True) -> Iterator[Path]:
    """Yield a path for a file or folder, which takes `target`'s place only if the block succeeds.

    It lies beside `target`, or in `scratch` if that folder is on the same file system. Some libraries choose a format
    by its suffix; without that, a search for such files cannot find a draft that a kill has left.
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
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)
