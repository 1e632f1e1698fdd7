"""Read the parts of a model folder that are made of arrays."""

import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from io import BytesIO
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
    """Unpacking them is much of a small job's time, and zlib lets threads share it."""
    with zipfile.ZipFile(path) as file, ThreadPoolExecutor(3) as pool:
        members = zip(file.namelist(), pool.map(file.read, file.namelist()), strict=True)
        return {name.removesuffix(".npy"): np.load(BytesIO(data), allow_pickle=False) for name, data in members}
