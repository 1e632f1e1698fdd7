"""SAS, Stata, SPSS, dBase and old Excel files, each written by another library than reads it where there is one."""

import datetime
import sys

import pandas as pd
import pyreadstat
import pytest
import shapefile
import xlwt

import nameguess
from nameguess.errors import NameguessError
from nameguess.formats.readers import ReadOptions, read_tables

FRAME = pd.DataFrame({"HHSZ": [3, None] * 50, "RGN": ["Nord", "Sud"] * 50, "IVDT": [datetime.date(2024, 1, 31)] * 100})
LABELS = {"HHSZ": "Household Size", "IVDT": "Interview Date"}


@pytest.mark.parametrize(("suffix", "writer"), [("dta", "dta"), ("sav", "sav"), ("XPT", "xport"), ("por", "por")])
def test_variable_labels_are_comments(tmp_path, suffix, writer):
    path = tmp_path / f"hh.{suffix}"
    getattr(pyreadstat, f"write_{writer}")(FRAME, path, file_label="Households", column_labels=LABELS)
    [table] = read_tables(path)
    assert (table.name, table.comment, len(table.rows)) == ("hh", "Households", 10)
    assert table.rows[:2] == [("3", "Nord", "2024-01-31"), ("", "Sud", "2024-01-31")]
    assert [column.type for column in table.columns] == ["double", "string", "date"]
    assert {e.column: e.label for e in nameguess.expand(path, sample=False) if e.source == "comment"} == LABELS


def test_only_the_head_of_a_data_set_is_read(tmp_path):
    pd.DataFrame({"n": range(100_000)}).to_stata(path := tmp_path / "t.dta", write_index=False, version=114)
    data = path.read_bytes()
    path.write_bytes(data[:5000] + b"\xff" * (len(data) - 5000))
    assert read_tables(path)[0].columns[0].values == tuple(map(str, range(10)))


def write_shapes(path, name="OWN_NM", encoding="utf-8"):
    with shapefile.Writer(path, encoding=encoding) as shapes:
        shapes.field(name, "C", 20)
        shapes.field("AREA_HA", "N", 8, 2)
        for number in range(30):
            shapes.point(number, 1)
            shapes.record("Ann", number + 0.5)
    path.with_suffix(".cpg").unlink(missing_ok=True)


def test_a_shapefile_is_one_table_however_it_is_named(tmp_path):
    write_shapes(tmp_path / "lots")
    for name in ("lots.prj", "lots.shp.xml"):
        (tmp_path / name).write_text("x")
    [table] = read_tables(tmp_path)
    assert [table] == read_tables(tmp_path / "lots.shp") == read_tables(tmp_path / "lots.dbf")
    assert [(c.name, c.type) for c in table.columns] == [("OWN_NM", "VARCHAR(20)"), ("AREA_HA", "NUMERIC(8,2)")]
    assert (table.rows[1], len(table.rows)) == (("Ann", "1.50"), 10)


@pytest.mark.parametrize(("page", "driver"), [("1251", 0), ("ANSI 1251", 0x57), ("", 0xC9)])
def test_a_declared_code_page_is_obeyed(tmp_path, page, driver):
    write_shapes(tmp_path / "t", "ид", "cp1251")
    data = bytearray((path := tmp_path / "t.dbf").read_bytes())
    data[29] = driver
    path.write_bytes(data)
    (tmp_path / "t.cpg").write_text(page)
    [table] = read_tables(path)
    assert (table.names[0], table.encoding_unsure) == ("ид", False)
    assert read_tables(path, ReadOptions(encoding="cp1252"))[0].names[0] == "èä"


def test_an_old_workbook_reads_like_a_new_one(tmp_path):
    book = xlwt.Workbook()
    book.add_sheet("Notes").write(0, 0, "Ask Ann")
    sheet = book.add_sheet("Staff")
    sheet.write(0, 1, "Staff")
    for i, (name, value) in enumerate([("emp_nm", "Zoë"), (2020, 1.5), ("act", True)], 1):
        sheet.write(2, i, name)
        sheet.write(3, i, value)
    sheet.write(2, 4, "hire_dt")
    sheet.write(3, 4, datetime.date(2024, 1, 31), xlwt.easyxf(num_format_str="D.M.YY"))
    book.save(tmp_path / "hr.xls")
    [table] = read_tables(tmp_path / "hr.xls")
    assert (table.name, table.names) == ("hr", ["emp_nm", "2020", "act", "hire_dt"])
    assert table.rows == [("Zoë", "1.5", "TRUE", "2024-01-31")]
    (tmp_path / "text.xls").write_text("a\tb\n1\t2\n")
    assert read_tables(tmp_path / "text.xls")[0].names == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("t.sas7bdat", "not a whole SAS file"),
        ("t.sav", "not a whole SPSS file"),
        ("t.dbf", "not a whole dBase file"),
        ("t.shp", "t.dbf, which is missing"),
        ("t.xls", "a web page"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, cause):
    (tmp_path / name).write_text("<html>" * 200)
    with pytest.raises(NameguessError, match=f"{name}: .*{cause}"):
        read_tables(tmp_path / name)


def test_a_missing_extra_is_named_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    (tmp_path / "t.dta").write_text("x")
    with pytest.raises(NameguessError, match=r't\.dta: .*pip install ".\[stats\]"'):
        read_tables(tmp_path / "t.dta")
