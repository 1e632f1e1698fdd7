"""Progress on standard error, shown only once the work has turned out to be long."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar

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
    pace = 0.2 if sys.stderr.isatty() else 15.0
    due, done, bar = monotonic() + max(pace, 1.5), 0, None

    def count(amount: int) -> None:
        nonlocal done, bar
        done += amount
        if bar is not None:
            bar.update(amount)
        elif shown and monotonic() > due:
            from tqdm import tqdm  # which short work never pays for

            pacing: dict[str, Any] = {"mininterval": pace, "maxinterval": pace, "leave": False}
            bar = tqdm(total=total, initial=done, desc=doing, unit=f" {unit}", **pacing)

    try:
        yield count
    finally:
        if bar is not None:
            bar.close()
