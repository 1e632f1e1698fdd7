import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from nameguess.errors import NameguessError
from nameguess.formats.readers import ReadOptions, read_tables


def write(folder, *names, text="a,b\n1,2\n"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def places(tables):
    return [(*table.namespace, table.name) for table in tables]


def test_a_folder_is_read_in_order_and_each_table_has_its_own_place(tmp_path):
    write(tmp_path, "sales/orders.csv", "hr/orders.csv", "b.tsv", "b.csv", "a.CSV")
    write(tmp_path, ".git/x.csv", "~$book.xlsx", "README.md", "hr/_SUCCESS", "Thumbs.db")
    (tmp_path / "hr" / "loop").symlink_to(tmp_path)
    assert places(read_tables([tmp_path, tmp_path / "a.CSV"])) == [
        ("a",),
        ("b.csv", "b"),
        ("b.tsv", "b"),
        ("hr", "orders"),
        ("sales", "orders"),
    ]
    both = [tmp_path / "sales/orders.csv", tmp_path / "hr/orders.csv"]
    assert places(read_tables(both)) == [("sales", "orders"), ("hr", "orders")]


def test_one_table_in_two_databases_stays_apart(tmp_path):
    for name in ("old.db", "new.db"):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute("create table orders (id int)")
    assert [place[0] for place in places(read_tables(tmp_path))] == ["new.db", "old.db"]


def test_bad_files_are_reported_and_the_rest_are_read(tmp_path):
    write(tmp_path, "in/good.csv", "in/photo.png")
    write(tmp_path, "in/empty.csv", text="")
    (tmp_path / "bare").mkdir()
    errors = []
    tables = read_tables([tmp_path / "in", tmp_path / "gone.csv", tmp_path / "bare"], on_error=errors.append)
    assert [table.name for table in tables] == ["good"]
    causes = ["bare: the folder holds", "empty.csv: the file is empty", "photo.png: unknown", "gone.csv: No such file"]
    assert all(cause in str(error) for cause, error in zip(causes, errors, strict=True))


def test_a_mistyped_url_does_not_show_its_password():
    with pytest.raises(NameguessError) as raised:
        read_tables("postgresql:/ann:s3cret@localhost/shop")
    assert "s3cret" not in str(raised.value)


def test_tables_are_filtered_and_samples_left_out(tmp_path):
    write(tmp_path, "hr/orders.csv", "sales/orders.csv", "sales/staff.csv")
    tables = read_tables(tmp_path, ReadOptions(tables=["HR.*", "staff"], sample=False))
    assert places(tables) == [("hr", "orders"), ("sales", "staff")]
    assert tables[0].rows == []


def test_a_list_of_text_is_a_list_of_names():
    [table] = read_tables(["a.csv", "", "a.csv"])
    assert table.names == ["a.csv", "", "a.csv"]
    assert read_tables(table) == read_tables([table]) == read_tables(pd.Index(table.names)) == [table]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch])
def test_frames(make):
    [table] = read_tables(make({"qty": list(range(99)), "nm": ["Ann", None, "Cy"] * 33}))
    assert (table.names, table.rows[:2], len(table.rows)) == (["qty", "nm"], [("0", "Ann"), ("1", "")], 10)


def test_pandas_names_may_repeat_be_numbers_or_have_levels():
    assert read_tables(pd.DataFrame([[1, 2, 3]], columns=["a", "a", 7]))[0].names == ["a", "a", "7"]
    assert read_tables(pd.DataFrame({("amt", "sum"): [1], ("id", ""): [2]}))[0].names == ["amt.sum", "id"]


@pytest.mark.parametrize("source", [7, None, {"a": [1]}, ["a", 1], b"a,b"])
def test_anything_else_is_refused(source):
    with pytest.raises(NameguessError, match="names"):
        read_tables(source)


def test_csv_files_load_no_heavy_library(tmp_path):
    write(tmp_path, "t.csv")
    code = "import sys, nameguess.formats.readers as r; r.read_tables(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()
    assert not {"pyarrow", "openpyxl", "pandas", "numpy", "sqlalchemy", "yaml"} & set(loaded)


def test_a_pipe_in_a_folder_is_named_and_not_waited_for(tmp_path):
    write(tmp_path, "good.csv")
    os.mkfifo(tmp_path / "feed.csv")
    errors = []
    assert places(read_tables(tmp_path, on_error=errors.append)) == [("good",)]
    assert ["feed.csv: a pipe" in str(error) for error in errors] == [True]
