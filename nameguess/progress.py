"""Progress on standard error, shown only once the work has turned out to be long."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def tracked(items: Iterable[Item], sizes: Sequence[int], doing: str, unit: str) -> Iterator[Item]:
    """Pass `items` on, each counting for its size. A log file gets a line now and then, not an animation."""
    from tqdm import tqdm

    pace = 0.2 if sys.stderr.isatty() else 15.0
    with tqdm(
        total=sum(sizes),
        desc=doing,
        unit=f" {unit}",
        delay=max(pace, 1.5),
        mininterval=pace,
        maxinterval=pace,
        leave=False,
    ) as bar:
        for item, size in zip(items, sizes, strict=True):
            bar.update(size)
            yield item
