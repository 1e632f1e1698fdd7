"""Cleaning on Dask against a plain pandas loop, on made-up files in GitTables' layout.

python benchmarks/cleaning.py [--files 20000] [--scale 10] [--workers 2] [--folder FOLDER]
"""

import io
import json
import random
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client

from nameguess.rules.lookups import abbreviations
from nameguess.training.cleaning.cleaned import TABLES
from nameguess.training.cleaning.rules import CleanSettings, RawTable, clean_table
from nameguess.training.cleaning.run import CleanReport, clean_corpus
from nameguess.training.written import written_tables

TEMPLATES = 1000
FILES_PER_ZIP = 5000
STAMP = b"@@@@@@@@"
"""In every template's first row. Each copy has its own number there, which makes it another table."""

KINDS = {"fine": 50, "cryptic": 15, "sparse": 10, "short": 10, "narrow": 5, "nameless": 5, "duplicate": 4, "corrupt": 1}


def template(kind: str, names: list[str], draw: random.Random) -> bytes:
    """About 20 columns and 90 rows, as in GitTables, with the metadata that its files carry."""
    width = 1 if kind == "narrow" else draw.randint(4, 36)
    height = draw.randint(1, 4) if kind == "short" else draw.randint(10, 170)
    readable = 0 if kind == "cryptic" else draw.randint(2, max(2, width))
    header = draw.sample(names, readable) + [f"{short}_cd" for short in draw.sample([*abbreviations()], width)]
    header = [f"Unnamed: {i}" for i in range(width)] if kind == "nameless" else header[:width]
    numbers = np.random.default_rng(draw.getrandbits(32))

    def cells(position: int) -> object:
        values = numbers.integers(0, 10_000, height)
        missing = numbers.random(height) < (0.8 if kind == "sparse" else 0.1)
        if position % 3 == 0:
            return [None if gap else f"text {value}" for value, gap in zip(values, missing, strict=True)]
        return np.where(missing, np.nan, values / 8) if position % 3 == 1 or kind == "sparse" else values

    frame = pd.DataFrame({name: cells(position) for position, name in enumerate(header)})
    frame.iloc[0, 0] = "the same" if kind == "duplicate" else STAMP.decode()
    annotations = {name: {"id": f"http://dbpedia.org/ontology/{name}", "cleaned_label": name} for name in header}
    notes = {
        "license": "MIT License",
        "number_rows": height,
        "number_columns": width,
        "dtypes": frame.dtypes.astype(str).to_dict(),
        "dbpedia_semantic_column_types": annotations,
        "schema_semantic_column_types": annotations,
    }
    table, file = pa.Table.from_pandas(frame), io.BytesIO()
    table = table.replace_schema_metadata({**table.schema.metadata, "gittables": json.dumps(notes)})
    pq.write_table(table, file, compression={name: "snappy" if i else "none" for i, name in enumerate(frame.columns)})
    return file.getvalue()[: 300 if kind == "corrupt" else None]


def made_up_files() -> Iterator[bytes]:
    draw = random.Random(0)
    names = sorted({name for table in written_tables() for name in table.names})
    templates = [template(kind, names, draw) for kind in draw.choices([*KINDS], [*KINDS.values()], k=TEMPLATES)]
    return (templates[number % TEMPLATES].replace(STAMP, b"%08d" % number) for number in count())


def write_corpus(folder: Path, files: Iterator[bytes], size: int, deflate: bool) -> None:
    folder.mkdir()
    method = zipfile.ZIP_DEFLATED if deflate else zipfile.ZIP_STORED
    for start in range(0, size, FILES_PER_ZIP):
        path = folder / f"topic{start:07}_tables_licensed.zip"
        with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
            for number, data in enumerate(islice(files, min(FILES_PER_ZIP, size - start)), start):
                archive.writestr(f"{number}.parquet", data)


def pandas_loop(folder: Path, settings: CleanSettings) -> tuple[dict[str, str], Counter[str]]:
    """The same rules, on frames read whole, one after another. Returns each kept table's side, and the drops."""
    kept: dict[str, str] = {}
    dropped: Counter[str] = Counter()
    for path in sorted(folder.iterdir()):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                try:
                    frame = pd.read_parquet(io.BytesIO(archive.read(name)))
                except pa.ArrowException:
                    dropped["corrupt"] += 1
                    continue
                outcome = clean_table(raw_table(frame), settings)
                if isinstance(outcome, str):
                    dropped[outcome] += 1
                elif outcome.fingerprint in kept:
                    dropped["duplicate"] += 1
                else:
                    kept[outcome.fingerprint] = outcome.split
    return kept, dropped


def raw_table(frame: pd.DataFrame) -> RawTable:
    def sample(positions: list[int]) -> list[list[str]]:
        columns = frame.head(10).to_numpy(object).T[positions]
        return [["" if pd.isna(cell) else str(cell) for cell in column] for column in columns]

    return RawTable("", "", [*frame.columns], len(frame), lambda: int(frame.isna().to_numpy().sum()), sample)


def peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def on_dask(folder: Path, workers: int) -> tuple[CleanReport, float, float, float]:
    """On a fresh cluster: the report, the seconds to start it and to clean, and the largest worker's peak memory."""
    start = time.perf_counter()
    with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        ready = time.perf_counter()
        report = clean_corpus([folder], folder.with_suffix(".clean"), CleanSettings(), client)
        return report, ready - start, time.perf_counter() - ready, max(client.run(peak_megabytes).values())


@click.command(help=__doc__)
@click.option("--files", default=20_000, show_default=True)
@click.option("--scale", default=10, show_default=True, help="How many times larger the second corpus is; 1 skips it.")
@click.option("--workers", default=2, show_default=True)
@click.option("--deflate/--store", default=True, show_default=True, help="How the zips hold their files.")
@click.option("--folder", type=click.Path(exists=True, file_okay=False), help="Where to put the files for the run.")
def main(files: int, scale: int, workers: int, deflate: bool, folder: str | None) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as work:
        small, large, source = Path(work, "small"), Path(work, "large"), made_up_files()
        write_corpus(small, source, files, deflate)
        start = time.perf_counter()
        kept, dropped = pandas_loop(small, CleanSettings())
        plain = time.perf_counter() - start
        report, starting, seconds, memory = on_dask(small, workers)
        ours = pq.read_table(small.with_suffix(".clean") / TABLES).to_pydict()
        if kept != dict(zip(ours["fingerprint"], ours["split"], strict=True)) or dropped != report.dropped:
            sys.exit("the two results differ")
        print(f"{files} files, the same result: {report.kept} kept, {report.dropped}")
        print(f"pandas loop {plain:.1f} s; Dask {seconds:.1f} s: {plain / seconds:.1f} times as fast")
        print(f"with {starting:.1f} s to start the cluster: {plain / (starting + seconds):.1f} times as fast")
        if scale > 1:
            write_corpus(large, source, files * scale, deflate)
            _, _, longer, more = on_dask(large, workers)
            print(f"{files * scale} files: {longer:.1f} s, {longer / seconds:.1f} times as long")
            print(f"a worker's peak memory: {memory:.0f} MB, then {more:.0f} MB")
            print(f"a million files at this rate: {longer / (files * scale) * 1e6 / 60:.1f} minutes")


if __name__ == "__main__":
    main()
