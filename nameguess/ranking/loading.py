"""Read the parts of a model folder that are made of arrays."""

import zipfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nameguess.errors import NameguessError, first_line

Part = TypeVar("Part")
Parts = Callable[[str], Path]
"""Where a model folder has the part of some name."""


def part_loader(read: Callable[[Path], Part], file: str, what: str) -> Callable[[Path], Part]:
    """A part stays in memory until its `file` changes, so that repeated calls pay for it once."""
    cached = lru_cache(maxsize=4)(lambda folder, version: read(folder))

    def load(folder: Path) -> Part:
        try:
            return cached(folder, (folder / file).stat().st_mtime_ns)
        except (
            OSError,
            ValueError,
            KeyError,
            TypeError,
            AttributeError,
            EOFError,
            RuntimeError,
            zipfile.BadZipFile,
        ) as error:
            raise NameguessError(f"{folder}: cannot read {what}: {first_line(error)}") from error

    return load


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    with np.load(path, allow_pickle=False) as file:
        return dict(file)
