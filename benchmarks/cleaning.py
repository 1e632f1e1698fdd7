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
from itertools import count, islice, product
from pathlib import Path
from typing import NamedTuple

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


def write_corpus(folder: Path, size: int) -> None:
    folder.mkdir()
    files = made_up_files()
    for start in range(0, size, FILES_PER_ZIP):
        path = folder / f"topic{start:07}_tables_licensed.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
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


def link_corpus(folder: Path, original: Path, copies: int) -> None:
    """Workers read and clean every copy. Only the final join finds them to be duplicates."""
    folder.mkdir()
    for copy, path in product(range(copies), original.iterdir()):
        (folder / f"copy{copy}_{path.name}").hardlink_to(path)


class Run(NamedTuple):
    report: CleanReport
    starting: float
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The largest worker's peak."""


def peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def on_dask(folder: Path, workers: int) -> Run:
    """On a fresh cluster."""

    def cpu_seconds() -> float:
        return time.process_time() + sum(client.run(time.process_time).values())

    start = time.perf_counter()
    with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        ready, cpu = time.perf_counter(), cpu_seconds()
        report = clean_corpus([folder], folder.with_suffix(".clean"), CleanSettings(), client)
        seconds = time.perf_counter() - ready
        return Run(report, ready - start, seconds, cpu_seconds() - cpu, max(client.run(peak_megabytes).values()))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def dask_row(run: Run, workers: int, comparison: str) -> None:
    times = f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}"
    row(f"Dask, {workers} workers", f"{run.report.tables:,}", *times, f"{run.megabytes:.0f} MB", comparison)


@click.command(help=__doc__)
@click.option("--files", default=20_000, show_default=True)
@click.option("--scale", default=10, show_default=True, help="How many times larger the second corpus is.")
@click.option("--workers", default=2, show_default=True)
@click.option("--folder", type=click.Path(exists=True, file_okay=False), help="Where to put the files for the run.")
def main(files: int, scale: int, workers: int, folder: str | None) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as work:
        small, large = Path(work, "small"), Path(work, "large")
        write_corpus(small, files)
        link_corpus(large, small, scale)
        size = sum(path.stat().st_size for path in small.iterdir()) / files

        row("Cleaning", "Files", "Seconds", "CPU seconds", "A worker's peak memory", "Comparison")
        print("|---|--:|--:|--:|--:|---|")
        start, cpu = time.perf_counter(), time.process_time()
        kept, dropped = pandas_loop(small, CleanSettings())
        plain = time.perf_counter() - start
        row("pandas loop", f"{files:,}", f"{plain:.1f}", f"{time.process_time() - cpu:.1f}", "", "")

        first = on_dask(small, workers)
        ours = pq.read_table(small.with_suffix(".clean") / TABLES).to_pydict()
        if kept != dict(zip(ours["fingerprint"], ours["split"], strict=True)) or dropped != first.report.dropped:
            sys.exit("the two results differ")
        from_cold = f"{plain / (first.starting + first.seconds):.1f}× with the cluster's start"
        dask_row(first, workers, f"{plain / first.seconds:.1f}× as fast as the loop; {from_cold}")

        second = on_dask(large, workers)
        dask_row(second, workers, f"{second.seconds / first.seconds:.1f}× the time for {scale}× the files")
        minutes = second.seconds / second.report.tables * 1e6 / 60
        print(f"\nA million such files ({size / 1e3:.0f} GB of zips) project to {minutes:.1f} minutes.")


if __name__ == "__main__":
    main()
