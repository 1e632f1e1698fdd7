"""What becomes of one table. The cheap tests come first, so most tables' cells are never read."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from pydantic import PositiveInt

from nameguess.jobs.settings import Seed, Settings, Share, digest
from nameguess.rules.splitting import words
from nameguess.training.cleaning.names import is_logical, is_placeholder


class CleanSettings(Settings):
    min_rows: PositiveInt = 5
    min_columns: PositiveInt = 2
    """Both before and after the headers that are not logical names are dropped."""
    max_null_share: Share = 0.5
    keep_schema_only: bool = False
    """Whether to keep tables that have no rows at all."""
    test_share: Share = 0.1
    seed: Seed = 0
    files_per_shard: PositiveInt = 500
    """How much work a lost worker costs. The result does not depend on it."""


class RawTable(NamedTuple):
    source: str
    name: str
    header: list[str]
    rows: int
    count_nulls: Callable[[], int]
    sample: Callable[[list[int]], list[list[str]]]
    """The first cells of each of the columns at these positions."""


class KeptTable(NamedTuple):
    fingerprint: str
    """Equal for duplicates."""
    split: str
    source: str
    name: str
    header: list[str]
    values: list[list[str]]
    dropped_columns: int


def clean_table(raw: RawTable, settings: CleanSettings) -> KeptTable | str:
    """The table with its logical names only, or why it is dropped."""
    width = len(raw.header)
    if not width or sum(map(is_placeholder, raw.header)) > width / 2:
        return "no_header"
    if width < settings.min_columns:
        return "too_few_columns"
    if raw.rows < settings.min_rows and (raw.rows or not settings.keep_schema_only):
        return "too_few_rows"
    if raw.rows and raw.count_nulls() / (raw.rows * width) > settings.max_null_share:
        return "mostly_null"
    first_positions: dict[str, int] = {}
    for position, name in enumerate(raw.header):
        if is_logical(name):
            first_positions.setdefault(name, position)
    if len(first_positions) < settings.min_columns:
        return "too_few_logical_names"
    header, values = [*first_positions], raw.sample([*first_positions.values()])
    fingerprint = digest(raw.header, raw.rows, values)
    return KeptTable(fingerprint, split_of(header, settings), raw.source, raw.name, header, values, width - len(header))


def split_of(header: list[str], settings: CleanSettings) -> str:
    """It depends on the headers alone, whatever their order, letter case and separators."""
    key = digest(settings.seed, sorted(set(map(_letters, header))))
    return "test" if int(key[:8], 16) < settings.test_share * 16**8 else "train"


@lru_cache(maxsize=2**14)
def _letters(name: str) -> str:
    return "".join(words(name))
