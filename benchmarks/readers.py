"""Time each reader and writer on a usual input and on ten times that. No engine runs.

    python -m benchmarks.readers

Times are CPU seconds, without imports. A ratio near 10 is linear, and one near 1 means that only the head is read.
"""

import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from xlsxwriter import Workbook

from nameguess.formats.dbt.writer import merge_descriptions
from nameguess.formats.glossary import read_glossary, read_sheet
from nameguess.formats.readers import read_tables
from nameguess.formats.writers import render
from nameguess.schema.expansion import ExpandedTable, Expansion
from nameguess.schema.table import Table

Job = Callable[[], object]
WIDTH = 20


def names(count: int = WIDTH) -> list[str]:
    return [f"cust_amt_{number}" for number in range(count)]


def grid(columns: int, rows: int) -> list[list[str]]:
    return [names(columns), *([f"café {row}-{column}" for column in range(columns)] for row in range(rows))]


def write_csv(path: Path, rows: list[list[str]]) -> Path:
    path.write_text("".join(",".join(row) + "\n" for row in rows), "utf-8")
    return path


def labelled(columns: int) -> list[ExpandedTable]:
    def label(table: str, position: int, name: str) -> Expansion:
        return Expansion(table, position, name, "Customer Amount", 0.95, ("Custom Amount",), "lexicon", (table, name))

    tables = (replace(Table.from_rows(f"t{n}", names()), dialect="postgres") for n in range(columns // WIDTH))
    return [
        ExpandedTable(t, label(t.name, -1, t.name), tuple(label(t.name, *column) for column in enumerate(t.names)))
        for t in tables
    ]


def tiny_files(folder: Path, files: int) -> Job:
    for number in range(files):
        write_csv(folder / f"{number}.csv", grid(5, 3))
    return partial(read_tables, folder)


def wide_csv(folder: Path, columns: int) -> Job:
    return partial(read_tables, write_csv(folder / "t.csv", grid(columns, 20)))


def wide_parquet(folder: Path, columns: int) -> Job:
    pq.write_table(pa.table({name: list(range(20)) for name in names(columns)}), folder / "t.parquet")
    return partial(read_tables, folder)


def workbook(folder: Path, columns: int = 5, rows: int = 10) -> Job:
    with Workbook(folder / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(grid(columns, rows)):
            sheet.write_row(number, 0, row)
    return partial(read_tables, folder)


def creation(number: int) -> str:
    return f"CREATE TABLE t{number} ({', '.join(f'{name} numeric(12, 2) NOT NULL' for name in names())});\n"


def dump(folder: Path, tables: int) -> Job:
    data = ("\t".join("1" * WIDTH) + "\n") * 100
    statements = (
        f"{creation(n)}COMMENT ON COLUMN t{n}.cust_amt_0 IS 'Amount';\nCOPY t{n} FROM stdin;\n{data}\\.\n"
        for n in range(tables)
    )
    (folder / "dump.sql").write_text("-- PostgreSQL database dump\n" + "".join(statements))
    return partial(read_tables, folder)


def views(folder: Path, count: int) -> Job:
    query = "SELECT t.*, sum(t.cust_amt_0) OVER () AS total FROM t0 t JOIN t1 u USING (cust_amt_1)"
    (folder / "t.sql").write_text(
        creation(0) + creation(1) + "".join(f"CREATE VIEW v{n} AS {query};\n" for n in range(count))
    )
    return partial(read_tables, folder)


def stata_file(folder: Path, rows: int) -> Job:
    pd.DataFrame({name: range(rows) for name in names()}).to_stata(folder / "t.dta")
    return partial(read_tables, folder)


def sqlite_file(folder: Path, tables: int) -> Job:
    with closing(sqlite3.connect(folder / "t.db")) as database:
        database.executescript(f"BEGIN; {''.join(map(creation, range(tables)))} COMMIT;")
    return partial(read_tables, folder)


def dbt_project(folder: Path, models: int) -> Job:
    (folder / "dbt_project.yml").write_text("name: shop\n")
    (folder / "models").mkdir()
    columns = "".join(f"  - name: {name}\n" for name in names())
    for number in range(models):
        (folder / f"models/t{number}.sql").write_text(f"select {', '.join(names())} from {{{{ ref('raw') }}}}")
        (folder / f"models/t{number}.yml").write_text(f"models:\n- name: t{number}\n  columns:\n{columns}")
    return partial(read_tables, folder)


def dbt_merge(folder: Path, columns: int) -> Job:
    dbt_project(folder, columns // WIDTH)
    return partial(merge_descriptions, labelled(columns), folder)


def glossary(folder: Path, entries: int) -> Job:
    rows = [["column", "label"], *([name, f"Café {name}"] for name in names(entries))]
    return partial(read_glossary, write_csv(folder / "terms.csv", rows))


def review_sheet(folder: Path, rows: int) -> Job:
    (folder / "review.xlsx").write_bytes(render(labelled(rows), "xlsx"))
    return partial(read_sheet, folder / "review.xlsx")


def writing(format: str) -> Callable[[Path, int], Job]:
    return lambda folder, columns: partial(render, labelled(columns), format)


CASES: list[tuple[str, int, Callable[[Path, int], Job]]] = [
    ("Read tiny CSV files", 500, tiny_files),
    ("Read one CSV table, columns", 1000, wide_csv),
    ("Read one Parquet table, columns", 1000, wide_parquet),
    ("Read one xlsx table, columns", 1000, workbook),
    ("Read a long xlsx file, rows", 10_000, lambda folder, rows: workbook(folder, rows=rows)),
    ("Read a Stata file, rows", 100_000, stata_file),
    ("Read a dump with data, tables", 200, dump),
    ("Read DDL, views", 200, views),
    ("Read a SQLite file, tables", 100, sqlite_file),
    ("Read a dbt project, models", 50, dbt_project),
    ("Read a glossary, entries", 10_000, glossary),
    ("Read an xlsx review sheet, rows", 1000, review_sheet),
    *((f"Write `{format}`, columns", 2000, writing(format)) for format in ("jsonl", "xlsx", "ddl", "sql", "views")),
    ("Merge into a dbt project, columns", 1000, dbt_merge),
]


def seconds(prepare: Callable[[Path, int], Job], size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        job = prepare(Path(folder), size)
        start = time.process_time()
        job()
        return time.process_time() - start


def main() -> None:
    print("| Job | Usual size | Seconds | Ten times | Seconds | Ratio |\n|---|--:|--:|--:|--:|--:|")
    for title, size, prepare in CASES:
        seconds(prepare, WIDTH)  # does the imports
        usual, large = seconds(prepare, size), seconds(prepare, 10 * size)
        print(f"| {title} | {size:,} | {usual:.2f} | {10 * size:,} | {large:.2f} | {large / usual:.1f} |", flush=True)


if __name__ == "__main__":
    main()
