"""Progress on standard error, shown only once the work has turned out to be long."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


def tracked(items: Iterable[Item], sizes: Sequence[int], doing: str, unit: str) -> Iterator[Item]:
    """Pass `items` on, each counting for its size."""
    with counting(doing, unit, total=sum(sizes)) as count:
        for item, size in zip(items, sizes, strict=True):
            count(size)
            yield item


@contextmanager
def counting(doing: str, unit: str, shown: bool = True, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """Yield a function that counts work done. A log file gets a line now and then, not an animation."""
    from tqdm import tqdm

    pace = 0.2 if sys.stderr.isatty() else 15.0
    with tqdm(
        total=total,
        desc=doing,
        unit=f" {unit}",
        delay=max(pace, 1.5),
        mininterval=pace,
        maxinterval=pace,
        leave=False,
        disable=not shown,
    ) as bar:
        yield bar.update
