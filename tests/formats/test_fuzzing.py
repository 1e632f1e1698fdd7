"""Damage good files at random. Each must then be read and written, or refused with one line.

To search for longer: NAMEGUESS_FUZZ_ROUNDS=5000 pytest tests/formats/test_fuzzing.py
"""

import gzip
import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nameguess.errors import NameguessError
from nameguess.formats.dbt.writer import merge_descriptions
from nameguess.formats.glossary import read_glossary, read_sheet
from nameguess.formats.readers import read_tables
from nameguess.formats.writers import render

ROUNDS = int(os.environ.get("NAMEGUESS_FUZZ_ROUNDS", 25))
PIECES = [
    *(bytes([byte]) for byte in b"\0\r\n\t ,;|\"'`\\()[]{}<>.*&:#-=$/@!?\xff"),
    *"é 名 😀 \ufeff \u2028 \\ud800 -1 1e999 99999999999999999999 null [] {} <<: *a &a --".encode().split(),
    *"/* {{ $$ ٣ ²".encode().split(),
]
CSV = 'Orders\n\ncust_nm,"amt, net",größe\nAnn,1.5,2024-01-31\n"B\no",2,\n'.encode()
YAML = b"""\
x: &a {name: id, description: "Key"}
models:
  - name: ord  # facts
    columns:
      - *a
      - name: amt
        description: >
          Old [guessed]
        tests: [{relationships: {to: "ref('cust')"}}]
sources:
  - name: erp
    tables: [{name: inv, columns: [{name: dt}]}]
"""
NODE = {"columns": {"a": {"name": "a", "index": 1, "type": "INT", "comment": None}, "b": {"name": "b", "index": 2}}}
NODE |= {"alias": "ord", "schema": "main", "config": {"materialized": "view"}, "compiled_code": "select a"}
ARTIFACT = json.dumps({"nodes": {"model.shop.ord": NODE}, "sources": {}}).encode()
PROJECT = {
    "dbt_project.yml": b"name: shop\nmodel-paths: [models]\ntarget-path: target\n",
    "models/ord.sql": b"select 1 as a",
    "models/stg.sql": b"{{ config(a=1) }} with f as (select c.id as a, b from {{ ref('c') }} c) select * from f",
    "target/catalog.json": ARTIFACT,
    "target/manifest.json": ARTIFACT,
}


def damaged(data, rng):
    if data.startswith(b"PK") and rng.random() < 0.9:
        return damaged_inside(data, rng)
    words = re.findall(rb"(?s)\w+|.", data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at, other = rng.randrange(len(words) + 1), rng.randrange(len(words) + 1)
        new = rng.choice([[], [rng.choice(PIECES)], words[other : other + rng.choice([1, 1, 8])]])
        words[at : at + rng.choice([0, 1, 1, 1, 3, 3, 9, 9999])] = new
    return b"".join(words)


def damaged_inside(workbook, rng):
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        target = rng.choice([name for name in old.namelist() if re.search("sheet|Strings|workbook|styles", name)])
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if name == target else old.read(name))
    return file.getvalue()


@pytest.fixture
def samples(labelled):
    review = [labelled("t", {"st": ("State", 0.5), "=a": "Größe"}, ("hr",))]
    pq.write_table(pa.table({"a": [{"b": [1], "c": "x"}], "d": [1.5]}), parquet := io.BytesIO())
    return {
        "t.csv": CSV,
        "t.csv.gz": gzip.compress(CSV, mtime=0),
        "t.jsonl": b'{"a": {"b": [1, {"c": null}]}, "d": "\\u00e9"}\n{"a": 2}\n',
        "t.parquet": parquet.getvalue(),
        "t.yml": YAML,
        "terms.csv": b'column,label,table\nBAL,"Balance, net",acct\n',
        "review.csv": render(review, "csv"),
        "review.xlsx": render(review, "xlsx"),
        **{path.name: path.read_bytes() for path in Path(__file__).with_name("sql").glob("samples/*.sql")},
        **PROJECT,
    }


def use(path, labelled):
    problems = []
    tables = [labelled(t, dict.fromkeys(t.names, "Label")) for t in read_tables(path, on_error=problems.append)]
    assert not any("\n" in str(problem) for problem in problems)
    for format in ("table", "jsonl", "csv", "markdown", "ddl", "sql", "views"):
        with suppress(NameguessError):
            render(tables, format)
    with suppress(NameguessError):
        merge_descriptions(tables, path if path.is_dir() else path.with_suffix(".yml"))
    for read in (read_glossary, read_sheet) if path.stem in ("terms", "review") else ():
        with suppress(NameguessError):
            read(path)


@pytest.mark.parametrize(
    "name",
    [
        *("t.csv", "t.csv.gz", "t.jsonl", "t.parquet", "t.yml", "terms.csv", "review.csv", "review.xlsx"),
        *(f"{dialect}.sql" for dialect in ("postgres", "mysql", "duckdb", "oracle", "tsql", "snowflake", "bigquery")),
        *PROJECT,
    ],
)
def test_a_damaged_file_is_read_or_refused(name, samples, labelled, tmp_path, capsys):
    for file in PROJECT if name in PROJECT else ():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_bytes(PROJECT[file])
    for seed in range(ROUNDS):
        (tmp_path / name).write_bytes(damaged(samples[name], random.Random(seed)))
        use(tmp_path if name in PROJECT else tmp_path / name, labelled)
    assert capsys.readouterr().out == ""


def test_a_workbook_with_damaged_styles_prints_nothing(samples, tmp_path, capsys):
    with zipfile.ZipFile(io.BytesIO(samples["review.xlsx"])) as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<cellStyleXfs.*</cellStyleXfs>", b"", old.read(name)))
    with suppress(NameguessError):
        read_tables(tmp_path / "t.xlsx")
    assert capsys.readouterr().out == ""


def test_a_problem_that_quotes_a_line_break_is_one_line(tmp_path):
    (tmp_path / "t.sql").write_text("CREATE TABLE t (a int); CREATE TABLE u ((\n) int);")
    read_tables(tmp_path / "t.sql", on_error=(problems := []).append)
    assert [len(str(problem).splitlines()) for problem in problems] == [1]
