"""Time `expand` as a whole command and through the library, on small, usual and large inputs.

    python -m benchmarks.expand [LABELLED_SET.jsonl] [--against COMMAND] [--million]

The usual input is the set's tables as CSV files; without a set, 500 model-written tables, which are easier. Larger
inputs shorten readable headers afresh, so that hardly a name repeats and no cache helps. `--against` names another
release's `nameguess`, whose `--engine lexicon` is timed on the same inputs. Peak memory is that of the largest process.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from random import Random

import psutil

import nameguess
from nameguess.evaluation.labelled import read_labelled
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.datasets.heuristics import shorten_by_rule
from nameguess.training.knowledge.sources import initials as initials_of
from nameguess.training.written import written_pairs, written_tables

COMMAND = Path(sys.executable).with_name("nameguess")
SMALL = Path(__file__).parents[1] / "examples" / "accounts.csv"
LEXICON = ("--engine", "lexicon")


def shortened(seed: int) -> Iterator[tuple[str, str]]:
    """Endless names with their labels."""
    random, labels = Random(seed), [name for table in written_tables() for name in table.names]
    for label in (labels[i % len(labels)] for i in count()):
        yield "_".join(shorten_by_rule(word, random) if random.random() < 0.7 else word for word in words(label)), label


def write(path: Path, rows: Iterable[Sequence[str]]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def folder_of(path: Path, tables: Iterable[Table]) -> Path:
    for number, table in enumerate(tables):
        write(path / f"t{number}.csv", [table.names, *table.rows])
    return path


def made_up(columns: int, width: int) -> Iterator[Table]:
    names = (name for name, _ in shortened(0))
    return (Table.from_rows("", [*islice(names, width)]) for _ in range(columns // width))


def timed(command: object, *arguments: object) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, [command, *arguments])], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            if process.wait(0.2):
                sys.exit(f"{command} {arguments}: it failed")
            return time.perf_counter() - start, peak / 2**20
        except psutil.TimeoutExpired:
            with suppress(psutil.Error):
                peak = max(peak, *(each.memory_info().rss for each in [process, *process.children()]))


def row(title: str, columns: int, *arguments: object, against: str | None = None) -> float:
    """Small inputs count by the best of five runs."""
    runs = range(5 if columns < 100 and "--glossary" not in arguments and "local" not in arguments else 1)
    seconds, peak = min(timed(COMMAND, *arguments) for _ in runs)
    ratio = f"{min(timed(against, *arguments, *LEXICON) for _ in runs)[0] / seconds:.1f}" if against else ""
    rate = f"{columns / seconds:,.0f}" if columns > 100 else ""
    print(f"| {title} | {columns:,} | {seconds:.2f} | {rate} | {peak:.0f} | {ratio} |", flush=True)
    return seconds


def repeated(engine: str, calls: int) -> float:
    """Milliseconds for each later call of the library on a new table of ten names."""
    first, *others = made_up(10 * (calls + 1), 10)
    nameguess.expand(first.names, engine=engine)
    start = time.perf_counter()
    for table in others:
        nameguess.expand(table.names, engine=engine)
    return 1000 * (time.perf_counter() - start) / calls


def main(work: Path, labelled: Path | None, against: str | None, million: bool) -> None:
    tables = [t.table for t in (read_labelled(labelled) if labelled else written_pairs("train")[:500])]
    usual, size = folder_of(work / "usual", tables), sum(len(table.columns) for table in tables)
    initials = [Table.from_rows("", [*map(initials_of, t.names)]) for t in written_tables("zh")[:200]]
    print("| Input | Columns | Seconds | Columns/s | Peak MB | Times as fast |\n|---|--:|--:|--:|--:|--:|")
    row("One small table", 10, "expand", SMALL, against=against)
    row("The usual input", size, "expand", usual, against=against)
    row("Files of 10 columns", 50_000, "expand", folder_of(work / "files", made_up(50_000, 10)), against=against)
    row("One table", 10_000, "expand", folder_of(work / "wide", made_up(10_000, 10_000)), against=against)
    row("PinYin", sum(len(t.columns) for t in initials), "expand", folder_of(work / "zh", initials), against=against)
    glossary = write(work / "glossary.csv", [("column", "label"), *islice(shortened(1), 100_000)])
    row("A glossary of 100,000", 10, "expand", SMALL, "--glossary", glossary, against=against)
    row("`--engine local`, one small table", 10, "expand", SMALL, "--engine", "local")
    row("`--engine local`, the usual input", size, "expand", usual, "--engine", "local")
    if million:
        row("Files of 50 columns", 10**6, "expand", folder_of(work / "million", made_up(10**6, 50)), "-f", "jsonl")
    print(f"\nAfter the first call, `nameguess.expand()` on ten new names takes {repeated('lexicon', 100):.0f} ms.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path, nargs="?")
    parser.add_argument("--against", metavar="COMMAND")
    parser.add_argument("--million", action="store_true")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), **vars(parser.parse_args()))
