import gzip
import io
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nameguess.training.cleaning.formats import raw_tables
from nameguess.training.cleaning.names import is_logical
from nameguess.training.cleaning.rules import CleanSettings, clean_table, split_of


def parquet(header, rows, **options):
    file = io.BytesIO()
    pq.write_table(pa.table([[row[i] for row in rows] for i in range(len(header))], names=header), file, **options)
    return file.getvalue()


def csv(header, rows, separator=","):
    return "".join(separator.join("" if cell is None else cell for cell in row) + "\n" for row in [header, *rows])


WRITERS = {
    "t.parquet": lambda header, rows: parquet(header, rows, row_group_size=2),
    "no_statistics.parquet": lambda header, rows: parquet(header, rows, write_statistics=False),
    "t.csv": lambda header, rows: csv(header, rows).encode(),
    "excel.CSV": lambda header, rows: csv(header, rows, ";").encode("utf-16"),
    "t.tsv.gz": lambda header, rows: gzip.compress(csv(header, rows, "\t").encode()),
    "rows.jsonl": lambda header, rows: "\n".join(json.dumps(dict(zip(header, r, strict=True))) for r in rows).encode(),
    "records.jsonl.gz": lambda header, rows: gzip.compress(json.dumps({"columns": header, "rows": rows}).encode()),
}
FULL, GAPS = ["Ann", "Oslo", "x"], ["Ann", None, None]


def outcome(name, data, **settings):
    (raw,) = raw_tables("", name, io.BytesIO(data))
    return clean_table(raw, CleanSettings(**settings))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("header", "rows", "reason"),
    [
        (["Unnamed: 0", "17", "City"], [FULL] * 5, "no_header"),
        (["Name"], [["Ann"]] * 5, "too_few_columns"),
        (["Name", "City", "Note"], [FULL] * 4, "too_few_rows"),
        (["Name", "City", "Note"], [FULL] * 12 + [GAPS] * 37, "mostly_null"),
        (["cust_nm", "City", "amt"], [FULL] * 5, "too_few_logical_names"),
    ],
)
def test_each_reason_in_each_format(name, header, rows, reason):
    assert outcome(name, WRITERS[name](header, rows)) == reason


def test_every_format_keeps_the_same_table_when_just_half_is_null():
    header, rows = ["firstName", "Home City", "amt"], [GAPS] * 9 + [FULL] * 3
    kept = [outcome(name, write(header, rows)) for name, write in WRITERS.items()]
    assert len({table.fingerprint for table in kept}) == 1
    assert (kept[0].header, kept[0].dropped_columns) == (header[:2], 1)
    assert kept[0].values == [["Ann"] * 10, [""] * 9 + ["Oslo"]]


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "records.jsonl.gz"])
def test_tables_without_rows_are_kept_on_request(name):
    data = WRITERS[name](["订单日期", "Price"], [])
    assert outcome(name, data) == "too_few_rows"
    assert outcome(name, data, keep_schema_only=True).values == [[], []]


def test_repeated_nested_and_index_columns():
    data = parquet(["Name", "Name", "Tags"], [["a", "b", {"one": [1], "two": None}]] * 5)
    assert outcome("t.parquet", data).values[0] == ["a"] * 5
    frame = pd.DataFrame({"Name": ["a"] * 5, "Price": 1.5}, index=[*"vwxyz"])
    assert outcome("t.parquet", frame.to_parquet()).dropped_columns == 0


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", ",,,,\r\n") + ",,,,,,\n" * 20,
        lambda text: text.replace(",", ", ").replace("\n", "\n  \n"),
        lambda text: f"Customers\n\n{text}",
    ],
)
def test_a_csv_file_as_people_save_it(saved):
    text = csv(["Name", "City", "amt"], [["Ann", "Oslo", "1"]] * 5)
    assert outcome("t.csv", saved(text).encode()) == outcome("t.csv", text.encode())


def test_a_long_file_is_judged_by_its_start():
    data = b"Name,Note\n" + (b'Ann,"' + b"line\n" * 1000 + b'"\n') * 1000
    assert outcome("t.csv", data).header == ["Name", "Note"]


@pytest.mark.parametrize("name", ["Customer ID", "orderDate", "net_amount", "Address Line 2", "用户ID", "金额"])
def test_logical_names(name):
    assert is_logical(name)


@pytest.mark.parametrize("name", ["cust_name", "Dept", "YTD Sales", "x", "2020", "", "Column1", "用户nm", "Größe"])
def test_other_names(name):
    assert not is_logical(name)


def test_the_side_depends_on_the_headers_words_alone():
    settings = CleanSettings(test_share=0.3)
    sides = [split_of([f"Line {n}", "Order Date"], settings) for n in range(500)]
    assert sides == [split_of(["orderDate", f"LINE_{n}"], settings) for n in range(500)]
    assert 120 < sides.count("test") < 180
