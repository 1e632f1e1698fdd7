"""Where the shipped files are, and how to write a file whole or not at all."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ASSETS = Path(__file__).parent / "assets"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes `target`'s place only if the block succeeds."""
    target = target.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
