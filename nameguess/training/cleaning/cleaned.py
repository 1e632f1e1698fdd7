"""The cleaned corpus: one Parquet file with a row for each table."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq

from nameguess.errors import NameguessError, first_line
from nameguess.jobs.settings import digest
from nameguess.jobs.storage import Location, join, reading
from nameguess.rules.splitting import words
from nameguess.schema.table import Column, Table
from nameguess.training.cleaning.names import CHINESE
from nameguess.training.cleaning.rules import KeptTable

FORMAT = "1"
TABLES = "tables.parquet"
SCHEMA = pa.schema(
    [
        *((name, pa.large_string()) for name in ("fingerprint", "split", "source", "name", "header", "values")),
        ("dropped_columns", pa.int32()),
        ("columns", pa.int32()),
    ],
    metadata={"format": FORMAT},
)
"""`header` is a JSON list of names, and `values` a JSON list with the first cells of each column."""

Split = Literal["train", "test"]


def to_arrow(tables: Sequence[KeptTable]) -> pa.Table:
    def encoded(field: object) -> bytes:
        text = field if isinstance(field, str) else json.dumps(field, ensure_ascii=False)
        return text.encode(errors="replace")  # JSON and file names can hold half a surrogate pair

    rows = [(*map(encoded, table[:-1]), table.dropped_columns, len(table.header)) for table in tables]
    return pa.table([[row[i] for row in rows] for i in range(len(SCHEMA))], schema=SCHEMA)


def read_cleaned(folder: Location, split: Split | None = None, seed: int = 0) -> Iterator[tuple[str, Table]]:
    """Each table with the name of its source, shuffled in a way that does not depend on the files' order."""
    stored = _load(folder)
    keys = zip(stored["fingerprint"].to_pylist(), stored["split"].to_pylist(), strict=True)
    order = sorted((digest(seed, key), row) for row, (key, side) in enumerate(keys) if split in (None, side))
    for start in range(0, len(order), 1024):
        for record in stored.take([row for _, row in order[start : start + 1024]]).to_pylist():
            pairs = zip(json.loads(record["header"]), json.loads(record["values"]), strict=True)
            yield record["source"], Table(record["name"], tuple(Column(name, tuple(cells)) for name, cells in pairs))


def corpus_headers(folder: Location) -> list[str]:
    """The distinct English headers as lower-case words, the commonest first."""
    return _commonest(_header_counts(folder))


def corpus_words(folder: Location) -> list[str]:
    """The distinct words of the English headers, the commonest first."""
    counts: Counter[str] = Counter()
    for header, count in _header_counts(folder).items():
        counts.update({word: count for word in header.split() if len(word) > 1 and word.isalpha()})
    return _commonest(counts)


def _header_counts(folder: Location) -> Counter[str]:
    headers = _load(folder, ["header"])["header"].to_pylist()
    counts: Counter[str] = Counter()
    for name, count in Counter(name for header in headers for name in json.loads(header)).items():
        if not CHINESE.search(name):
            counts[" ".join(words(name))] += count
    return counts


def _commonest(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda key: (-counts[key], key))


def _load(folder: Location, columns: list[str] | None = None) -> pa.Table:
    with reading(join(folder, TABLES)) as stream:
        try:
            file = pq.ParquetFile(stream)
            if (file.schema_arrow.metadata or {}).get(b"format") != FORMAT.encode():
                raise NameguessError(f"{folder}: not cleaned by this version of nameguess; clean the corpus again")
            return file.read(columns).combine_chunks()
        except (pa.ArrowException, OSError) as error:
            raise NameguessError(f"{folder}: damaged ({first_line(error)}); clean the corpus again") from error
