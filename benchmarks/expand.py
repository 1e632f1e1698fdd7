"""Time `expand` as a whole command and through the library, on small, usual and large inputs.

    python -m benchmarks.expand [LABELLED_SET.jsonl]

The usual input is the set's tables as CSV files; without a set, 500 shipped model-written tables, which are easier.
Larger inputs shorten readable headers afresh, so that hardly a name repeats and no cache helps.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from random import Random

import nameguess
from nameguess.evaluation.labelled import read_labelled
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.datasets.heuristics import shorten_by_rule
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


def row(title: str, columns: int, *arguments: object) -> float:
    """Run the command, and print its time and peak memory."""
    start = time.perf_counter()
    process = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{title}: the command failed")
    rate = f"{columns / seconds:,.0f}" if columns > 100 else ""
    print(f"| {title} | {columns:,} | {seconds:.2f} | {rate} | {usage.ru_maxrss / 1024:.0f} |", flush=True)
    return seconds


def repeated(engine: str, calls: int) -> float:
    """Milliseconds for each later call of the library on a new table of ten names."""
    first, *others = made_up(10 * (calls + 1), 10)
    nameguess.expand(first.names, engine=engine)
    start = time.perf_counter()
    for table in others:
        nameguess.expand(table.names, engine=engine)
    return 1000 * (time.perf_counter() - start) / calls


def main(work: Path, labelled: Sequence[str]) -> None:
    tables = [t.table for t in (read_labelled(Path(labelled[0])) if labelled else written_pairs("train")[:500])]
    usual, size = folder_of(work / "usual", tables), sum(len(table.columns) for table in tables)
    print("| Command | Columns | Seconds | Columns/s | Peak MB |\n|---|--:|--:|--:|--:|")
    row("`--help`", 0, "--help")
    row("`lexicon`, one small table", 10, "expand", SMALL, *LEXICON)
    row("`lexicon`, the usual input", size, "expand", usual, *LEXICON)
    row("Default, one small table", 10, "expand", SMALL)
    row("Default, the usual input", size, "expand", usual)

    ratios = {}
    for title, width, sizes in [("files of 10 columns", 10, (5000, 50_000)), ("one table", 0, (1000, 10_000))]:
        folders = [folder_of(work / f"{width}-{n}", made_up(n, width or n)) for n in sizes]
        ratios[title] = [
            row(f"`lexicon`, {title}", n, "expand", f, *LEXICON) for n, f in zip(sizes, folders, strict=True)
        ]
    ratios["a glossary"] = [
        row(f"`lexicon`, a glossary of {n:,}", 10, "expand", SMALL, *LEXICON, "--glossary", glossary)
        for n in (10_000, 100_000)
        for glossary in [write(work / f"{n}.csv", [("column", "label"), *islice(shortened(1), n)])]
    ]
    growth = ", ".join(f"{large / small:.1f} times as long for {title}" for title, (small, large) in ratios.items())
    print(f"\nTen times the input takes {growth}.")
    calls = f"{repeated('lexicon', 100):.0f} ms with `lexicon` and {repeated('local', 30):.0f} ms by default"
    print(f"After the first call, `nameguess.expand()` on ten new names takes {calls}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), sys.argv[1:])
