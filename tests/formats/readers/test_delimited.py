import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.errors import NameguessError
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.readers.delimited import read_delimited
from nameguess.formats.readers.text import HEAD_BYTES, Head, read_head
from nameguess.schema.table import SAMPLE_ROWS

CLEAN = "ord_id,cust_nm,amt\n1,Ann,2.5\n2,Bob,7\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="orders.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        [table] = read_tables(tmp_path / name, ReadOptions(**options))
        return table

    return read


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.replace(",", separator) for separator in ";\t|"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", ",\n", ",,,\n", "\n\n", "\n \n", "\n,,\n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *(title + CLEAN for title in ("Orders\n", "Orders,,\n,,\n", "Orders, by month\n\n", ",Orders,\n", "\n" * 99)),
        "Orders\nExported:,2024-01-31\n\n" + CLEAN,
        "Orders, by month\n" + CLEAN.replace(",", ";"),
        "# Orders\n# by day, shop, and town\n" + CLEAN,
        '"ord_id", "cust_nm", "amt"\n1, "Ann", 2.5\n2, "Bob", 7\n',
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, saved):
    table = read(saved)
    assert (table.name, table.names) == ("orders", ["ord_id", "cust_nm", "amt"])
    assert table.rows == [("1", "Ann", "2.5"), ("2", "Bob", "7")]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b,c", ["a", "b", "c"]),
        ("# id, name\n1, Ann\n2, Bob\n", ["# id", " name"]),
        ("#,name\nx,Ann\n", ["#", "name"]),
        ("a;b;c\n", ["a", "b", "c"]),
        ("id,id,,ID\n", ["id", "id", "", "ID"]),
        (",name\n0,Ann\n1,Bob\n", ["", "name"]),
        (",,name\nx,y,Ann\nz,w,Bob\n", ["", "", "name"]),
        ("id,,\n1,2,3\n4,5,6\n", ["id", "", ""]),
        ("a,,,b\nw,x,y,z\nq,r,s,t\n", ["a", "", "", "b"]),
        ("2019,2020,007,1.50,2024-01-31\n1,2,3,4,5\n", ["2019", "2020", "007", "1.50", "2024-01-31"]),
        ("Sales\nregion,2020,2021\nNorth,1,2\n", ["region", "2020", "2021"]),
        ("Staff\nname,city\nAnn,Oslo\n", ["name", "city"]),
        ("Staff,,\nname,city,dept\n", ["name", "city", "dept"]),
        ("Who,,What,\nname,city,qty,amt\nAnn,Oslo,1,2\n", ["name", "city", "qty", "amt"]),
        ('"net\r\namt","say ""hi""", pad \n1,2,3\n', ["net\r\namt", 'say "hi"', " pad "]),
        ("name\nAnn\nBob\n", ["name"]),
        ("name\nSmith, Ann\nRay, Bob\n", ["name"]),
        ("tags\nred;blue\n", ["tags"]),
        ("weight; kg\n1\n2\n", ["weight; kg"]),
        ("a,b\n1,2,3,4\n5\n", ["a", "b"]),
        ("a;b;c\n1;2\n3;4\n", ["a", "b", "c"]),
        ("a|b|c,d\n1,2\n", ["a|b|c", "d"]),
        ("a;b;c\n1,5;2,5;3,5\n", ["a", "b", "c"]),
        ("price, net;qty\n1,5;2\n", ["price, net", "qty"]),
        ('"a,b";"c,d"\n', ["a,b", "c,d"]),
        ("#,# of units\n1,2\n", ["#", "# of units"]),
        ('a,b\n1,"never closed\n', ["a", "b"]),
    ],
)
def test_the_header_arrives_as_written(read, text, names):
    assert read(text).names == names


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("größe,straße", "cp1252"), ("id,prénom,coût €", "cp1252"), ("客户名称,余额", "gbk"), ("id,姓名", "gbk")],
)
def test_short_files_in_old_encodings(read, text, encoding):
    assert read(f"{text}\r\n".encode(encoding)).names == text.split(",")


def test_a_given_encoding_overrides_detection(read):
    assert read("имя,город\n".encode("cp1251"), encoding="cp1251").names == ["имя", "город"]
    with pytest.raises(NameguessError, match=r"orders\.csv: this is not utf-8 text.*--encoding"):
        read("größe\n".encode("cp1252"), encoding="utf-8")
    with pytest.raises(NameguessError, match="unknown encoding"):
        ReadOptions(encoding="klingon")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
@pytest.mark.parametrize("shift", ["", "x", "xx"])
def test_only_the_head_is_read_wherever_it_cuts_a_character(encoding, shift):
    stream = io.BytesIO((f"客户,城市{shift}\n" + "张三丰,北京市\n" * 50_000).encode(encoding))
    [table] = read_delimited("t", read_head(stream, None))
    assert (table.names, table.rows) == (["客户", f"城市{shift}"], [("张三丰", "北京市")] * SAMPLE_ROWS)
    assert stream.tell() < 100_000


def test_a_wide_header_is_read_whole(read):
    names = [f"column_{i}" for i in range(20_000)]
    assert read(",".join(names) + "\n").names == names


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "orders.csv.gz") == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n,,\n", "empty"),
        (bytes(range(256)) * 9, "not a text file"),
        (b'a,"b\n1,2\n', "line 1: a quote is not closed"),
        ((b"a" * 99 + b",") * (HEAD_BYTES // 99), "no header ends within 4 MB"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "not a whole Excel workbook, or it is password-protected"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(read, content, cause):
    with pytest.raises(NameguessError, match=rf"orders\.csv: .*{cause}"):
        read(content)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text('ab1 ,;\t|"\né名', max_size=5).map("x{}".format), min_size=2, max_size=6),
    st.sampled_from(",;\t|"),
    st.integers(1, 3),
)
def test_any_header_survives_any_separator(names, separator, rows):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([names, *[range(len(names))] * rows])
    assert read_delimited("t", Head(file.getvalue(), whole=True))[0].names == names
