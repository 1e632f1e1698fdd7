"""What a worker does: clean one shard into one Parquet file, whose footer holds the shard's counts."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow.parquet as pq

from nameguess.errors import NameguessError, first_line
from nameguess.formats.readers.text import UnreadableError
from nameguess.jobs.storage import writing
from nameguess.training.cleaning.cleaned import SCHEMA, to_arrow
from nameguess.training.cleaning.formats import raw_tables
from nameguess.training.cleaning.rules import CleanSettings, KeptTable, clean_table
from nameguess.training.cleaning.shards import Entry, Shard

CORRUPT = "corrupt"
NAMED_CORRUPT = 20
"""How many corrupt files a report names."""


class Damage(NamedTuple):
    cause: str


def clean_shard(shard: Shard, settings: CleanSettings, target: str) -> None:
    dropped: Counter[str] = Counter()
    corrupt: dict[str, str] = {}

    def kept() -> Iterator[KeptTable]:
        for entry in shard.entries():
            for outcome in _outcomes(entry, settings):
                if isinstance(outcome, KeptTable):
                    yield outcome
                elif isinstance(outcome, Damage):
                    dropped[CORRUPT] += 1
                    corrupt.setdefault(entry.name, f"{entry.name} ({outcome.cause})")
                else:
                    dropped[outcome] += 1

    tables = kept()
    with writing(target) as file, pq.ParquetWriter(file, SCHEMA) as writer:
        while batch := [*islice(tables, 2000)]:
            writer.write_table(to_arrow(batch))
        named = [*corrupt.values()][:NAMED_CORRUPT]
        writer.add_key_value_metadata({"dropped": json.dumps(dropped), CORRUPT: json.dumps(named)})


def _outcomes(entry: Entry, settings: CleanSettings) -> Iterator[KeptTable | str | Damage]:
    try:
        with entry.open() as file:
            for raw in raw_tables(entry.source, entry.name, file):
                yield clean_table(raw, settings) if raw else Damage("a line is no table record")
    except Exception as error:  # damaged bytes can make a reader raise anything
        # A failing disk or network is not the file's fault, and to count it so would lose the file for good.
        if any(getattr(cause, "errno", None) for cause in (error, error.__cause__)):
            raise NameguessError(f"{entry.name}: cannot read it: {first_line(error.__cause__ or error)}") from error
        yield Damage(_cause(error))


def _cause(error: Exception) -> str:
    """Not in a library's words, which may quote cells."""
    if isinstance(error, UnreadableError):
        return re.sub(r"(, or needs|: give its encoding with) --encoding", ": save it as UTF-8", str(error))
    return "a line is not JSON" if isinstance(error, json.JSONDecodeError) else "damaged, or in another format"
