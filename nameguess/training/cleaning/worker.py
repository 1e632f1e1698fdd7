"""What a worker does: clean one shard into one Parquet file, whose footer holds the shard's counts."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow.parquet as pq

from nameguess.errors import NameguessError, first_line
from nameguess.training.cleaning.cleaned import SCHEMA, to_arrow
from nameguess.training.cleaning.formats import raw_tables
from nameguess.training.cleaning.rules import CleanSettings, KeptTable, clean_table
from nameguess.training.cleaning.shards import Entry, Shard
from nameguess.training.storage import writing

CORRUPT = "corrupt"
NAMED_CORRUPT = 20
"""How many corrupt files a report names."""


def clean_shard(shard: Shard, settings: CleanSettings, target: str) -> None:
    dropped: Counter[str] = Counter()
    corrupt: dict[str, None] = {}

    def kept() -> Iterator[KeptTable]:
        for entry in shard.entries():
            for outcome in _outcomes(entry, settings):
                if isinstance(outcome, KeptTable):
                    yield outcome
                    continue
                dropped[outcome] += 1
                if outcome == CORRUPT:
                    corrupt[entry.name] = None

    tables = kept()
    with writing(target) as file, pq.ParquetWriter(file, SCHEMA) as writer:
        while batch := [*islice(tables, 2000)]:
            writer.write_table(to_arrow(batch))
        writer.add_key_value_metadata({"dropped": json.dumps(dropped), CORRUPT: json.dumps([*corrupt][:NAMED_CORRUPT])})


def _outcomes(entry: Entry, settings: CleanSettings) -> Iterator[KeptTable | str]:
    try:
        with entry.open() as file:
            for raw in raw_tables(entry.source, entry.name, file):
                yield clean_table(raw, settings) if raw else CORRUPT
    except Exception as error:  # damaged bytes can make a reader raise anything
        # A failing disk or network is not the file's fault, and to count it so would lose the file for good.
        if any(getattr(cause, "errno", None) for cause in (error, error.__cause__)):
            raise NameguessError(f"{entry.name}: cannot read it: {first_line(error.__cause__ or error)}") from error
        yield CORRUPT
