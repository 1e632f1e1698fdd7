"""Time `nameguess expand --engine lexicon` on a large PostgreSQL schema, on a throwaway server.

    python -m benchmarks.postgres [--tables 5000] [--columns 20] [--catalog | --write]

Names are readable headers that rules shorten, each table in a style of its own. Every table has rows and a foreign key.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.servers import Server, postgres
from nameguess.formats.naming import unique_names
from nameguess.rules.splitting import words
from nameguess.training.written import written_tables

SCHEMAS = 5
TYPES = {"integer": "n", "varchar(40)": "'text ' || n", "numeric(12, 2)": "n * 1.25", "date": "date '2020-01-01' + n"}
SHORTENINGS: list[Callable[[str], str]] = [
    lambda word: word,
    lambda word: word[:3],
    lambda word: word[:4],
    lambda word: (word[0] + re.sub("[aeiou]", "", word[1:]))[:5],
]
JOININGS: list[Callable[[list[str]], str]] = [
    "_".join,
    lambda parts: "_".join(parts).upper(),
    lambda parts: "".join(map(str.title, parts)),
    lambda parts: "".join(parts).upper(),
]
READ = """import sys
from nameguess.formats.readers import read_tables
for table in read_tables(sys.argv[1]): print(*table.names, sep="\\n")"""
WRITE = """import sys, tempfile
from pathlib import Path
from nameguess.errors import fail
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.sql.changing import carry_out
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.plan import Change, Plan
tables = read_tables(sys.argv[1], ReadOptions(sample=False))
plan = Plan([Change(table, column, column.name.title()) for table in tables for column in table.columns])
with tempfile.TemporaryDirectory() as folder:
    for change in carry_out(plan, Address.of(sys.argv[1]), Path(folder), fail).changes: print(change.name)"""
EXPAND = "from nameguess.cli import main; main()"


def headers(tables: int, columns: int) -> Iterator[tuple[str, list[str]]]:
    """Each table's name and column names: most on one subject, some from anywhere, some with a qualifier."""
    rng = random.Random(0)
    subjects = [table for table in written_tables() if "".join(table.names).isascii()]
    everything = [name for table in subjects for name in table.names]
    for number in range(tables):
        subject, join = rng.choice(subjects), rng.choices(JOININGS, [4, 3, 2, 1])[0]
        own = rng.sample(subject.names, min(len(subject.names), columns * 3 // 4))
        names = []
        for header in [*own, *rng.choices(everything, k=columns - len(own))]:
            qualifier = words(rng.choice(everything))[:1] if rng.random() < 0.2 else []
            names.append(join([rng.choice(SHORTENINGS)(word) for word in (*qualifier, *words(header))]))
        yield f"{'_'.join(word[:4] for word in words(subject.name))}_{number}", unique_names(names, 63)


def schema(tables: list[tuple[str, list[str]]]) -> Iterator[str]:
    yield from (f"CREATE SCHEMA s{number};" for number in range(SCHEMAS))
    kinds, parent = list(TYPES), ""
    for number, (name, names) in enumerate(tables):
        table, types = f"s{number % SCHEMAS}.{name}", [kinds[i % len(kinds)] for i in range(len(names))]
        key = f'FOREIGN KEY ("{names[0]}") REFERENCES {parent}' if number % 50 else f'PRIMARY KEY ("{names[0]}")'
        parent = parent if number % 50 else table
        definitions = ", ".join(f'"{column}" {kind}' for column, kind in zip(names, types, strict=True))
        yield f"CREATE TABLE {table} ({definitions}, {key});"
        yield f"INSERT INTO {table} SELECT {', '.join(TYPES[kind] for kind in types)} FROM generate_series(1, 12) n;"


def measure(what: str, *arguments: str) -> None:
    """Run Python in a process of its own, and print its time and peak memory."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-c", *arguments], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"{what} failed")
        output.seek(0)
        columns, cpu = sum(1 for _ in output), usage.ru_utime + usage.ru_stime
    print(f"{what}: {columns:,} columns in {seconds:.1f} s ({cpu:.1f} s of CPU), peak {usage.ru_maxrss / 1024:.0f} MB")


def measure_catalog(server: Server) -> None:
    """Run the catalog flow, add one table, and run it again. Each run prints how many tables it expanded."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "catalog.toml")
        profile.write_text('engine = "lexicon"\nsources = [{ name = "large", url_variable = "LARGE_URL" }]\n')
        environment = os.environ | {"NAMEGUESS_RUNS": folder, "LARGE_URL": server.url("postgres")}
        environment |= {"PREFECT_API_URL": "", "PREFECT_LOGGING_LEVEL": "WARNING"}
        for what in ("first catalog run", "second, with one new table"):
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "flows", "catalog", "--profile", profile], env=environment, check=True
            )
            print(f"{what}: {time.perf_counter() - start:.1f} s", flush=True)
            server.run("postgres", "CREATE TABLE IF NOT EXISTS s0.ship (ship_id integer, ship_dt date)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", type=int, default=5000)
    parser.add_argument("--columns", type=int, default=20, help="per table")
    parser.add_argument("--catalog", action="store_true", help="time two runs of the catalog flow instead")
    parser.add_argument("--write", action="store_true", help="time a comment on every column, not expanding")
    arguments = parser.parse_args()
    tables = list(headers(arguments.tables, arguments.columns))
    print(f"{len(tables):,} tables, {len({name for _, names in tables for name in names}):,} distinct column names")
    with postgres() as server:
        server.run("postgres", "\n".join([*schema(tables), "ANALYZE pg_class, pg_attribute, pg_constraint, pg_type;"]))
        url = server.url("postgres")
        if arguments.catalog:
            measure_catalog(server)
        elif arguments.write:
            measure("reading alone", READ, url)
            measure("writing", WRITE, url)
        else:
            measure("reading alone", READ, url)
            measure("whole command", EXPAND, "expand", url, "--engine", "lexicon", "--format", "jsonl")


if __name__ == "__main__":
    main()
