import datetime
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from nameguess.errors import NameguessError
from nameguess.formats.readers import read_tables, workbook
from nameguess.schema.table import SAMPLE_ROWS

RECORDS = [{"id": 1, "cust": {"nm": "Ann", "addr": {"zip": "01"}}, "lines": [{"sku": "A"}]}, {"id": 2, "cust": None}]


def write_book(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_long_book(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for i in range(20_000):
            sheet.write_row(i, 0, [f"name_{i}", f"note_{i}"])
    return path


@pytest.mark.parametrize(
    "write",
    [
        lambda path: pq.write_table(pa.Table.from_pylist(RECORDS), path),
        lambda path: path.write_text("\r\n\r\n".join(map(json.dumps, RECORDS)), encoding="utf-16"),
        lambda path: path.write_text(json.dumps(RECORDS, indent=2)),
    ],
)
def test_nested_fields_are_reached_by_path(tmp_path, write):
    write(tmp_path / "t.json")  # the first bytes give Parquet away
    [table] = read_tables(tmp_path / "t.json")
    assert table.names == ["id", "cust.nm", "cust.addr.zip", "lines.sku"]
    assert [column.path for column in table.columns][:3] == [(), ("cust", "nm"), ("cust", "addr", "zip")]
    assert table.rows == [("1", "Ann", "01", "A"), ("2", "", "", "")]


def test_json_keys_come_from_several_records_and_the_rest_is_not_read(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"a": 1}\n{"b": "\\ud800"}\n' + '{"a": 2}\n' * 50_000 + "broken")
    [table] = read_tables(tmp_path / "t.jsonl")
    assert (table.names, table.rows[:2]) == (["a", "b"], [("1", ""), ("", "?")])


def test_parquet_keeps_duplicates_types_and_comments_without_rows(tmp_path):
    fields = [pa.field("a", pa.int8(), metadata={"comment": "Age"}), ("a", pa.binary()), ("", pa.string())]
    pq.write_table(pa.table([[], [], []], schema=pa.schema(fields)), tmp_path / "t.parquet")
    [table] = read_tables(tmp_path / "t.parquet")
    assert [(c.name, c.type, c.comment) for c in table.columns] == [
        ("a", "int8", "Age"),
        ("a", "binary", ""),
        ("", "string", ""),
    ]


def test_only_the_start_of_a_row_group_is_read(tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"n": range(200_000)}), path, use_dictionary=False, data_page_size=4096)
    data = bytearray(path.read_bytes())
    data[200_000:600_000] = bytes(400_000)
    path.write_bytes(data)
    assert read_tables(path)[0].columns[0].values == tuple(map(str, range(SAMPLE_ROWS)))


def test_every_sheet_is_a_table(tmp_path):
    header = [2020, datetime.datetime(2024, 1, 31), None, "a", "a", 1.5, True]
    titled = [[], [None, "Staff"], [], [None, "emp_nm", "sal"], [None, "Ann", 1]]
    first, second = read_tables(write_book(tmp_path / "hr.xlsx", Odd=[header], Staff=titled))
    assert (first.name, first.names) == ("hr.Odd", ["2020", "2024-01-31", "", "a", "a", "1.5", "TRUE"])
    assert (second.name, second.names, second.rows) == ("hr.Staff", ["emp_nm", "sal"], [("Ann", "1")])
    assert read_tables(write_book(tmp_path / "one.xlsx", Staff=titled))[0].name == "one"


def test_only_the_start_of_a_workbook_is_unpacked(tmp_path, monkeypatch):
    path = write_long_book(tmp_path / "long.xlsx")
    with zipfile.ZipFile(path) as archive:
        assert archive.getinfo("xl/sharedStrings.xml").file_size > 800_000
    monkeypatch.setattr(workbook, "UNPACKED_BYTES", 200_000)
    assert read_tables(path)[0].names == ["name_0", "note_0"]
    with pytest.raises(NameguessError, match="would have to be unpacked"):
        workbook.read_sheets(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.parquet", b"PAR1\x15 cut short", "not a whole Parquet file"),
        ("t.xlsx", b"PK\3\4 cut short", "not a whole xlsx workbook"),
        ("t.xlsx", b"", "empty"),
        ("t.jsonl", b'{"a": 1}\n{"a": \n', "line . is not valid JSON"),
        ("t.jsonl", b"[1, 2]\n", "line 1 is not a JSON object"),
        ("t.jsonl", b"{}\n", "no keys"),
        ("t.jsonl", b'{"a":' * 5000, "nested too deeply"),
        ("t.csv.gz", b"plain text, really", "gzip"),
        ("t.docx", b"PK\3\4 a letter", "unknown kind of file"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NameguessError, match=f"{name}: .*{cause}"):
        read_tables(tmp_path / name)


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("Sheet2", [["Exported from the ERP"]]),
        ("Sheet2", [["Sales by region, 2024"], [], ["All figures are in euros."]]),
        ("Cover", [["Sales"], ["2024"]]),
        ("Read me", [["Notes"], ["Ask Ann"]]),
        ("Sheet2", [["Sales report"], [], ["Author:", "Ann"], ["Date:", "2024-01-31"]]),
        ("填表说明", [["请勿修改表头"]]),
    ],
)
def test_a_cover_is_no_table_unless_it_is_alone(tmp_path, title, rows):
    [table] = read_tables(write_book(tmp_path / "hr.xlsx", **{title: rows, "Staff": [["emp_nm", "sal"]]}))
    assert (table.name, table.names) == ("hr", ["emp_nm", "sal"])
    assert len(read_tables(write_book(tmp_path / "alone.xlsx", **{title: rows}))) == 1


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("Ids", [["cust_id"]]),
        ("Units", [["No of units"], [12]]),
        ("Notes", [["NOTE_TXT"], ["Call back on Monday"]]),
        ("Notes", [["Id", "Note text"], [1, "Call back on Monday"]]),
    ],
)
def test_a_narrow_table_is_no_cover(tmp_path, title, rows):
    tables = read_tables(write_book(tmp_path / "hr.xlsx", **{title: rows, "Staff": [["emp_nm", "sal"]]}))
    assert (tables[0].name, tables[0].names) == (f"hr.{title}", rows[0])
