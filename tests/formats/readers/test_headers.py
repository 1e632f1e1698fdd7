"""Headers as people lay them out, each as a CSV file and as a sheet."""

import csv
import json

import pytest
import xlsxwriter
from click.testing import CliRunner

from nameguess.cli import main
from nameguess.errors import NameguessError
from nameguess.formats.readers import ReadOptions, read_tables


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def read(text, **options):
        path = tmp_path / f"t.{request.param}"
        if request.param == "csv":
            path.write_text(text)
        else:
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(csv.reader(text.splitlines())):
                    sheet.write_row(number, 0, row)
        return read_tables(path, ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Gauge 4,Read by Ann on Friday, May 3\ndpth,tmp\n1.5,9\n2.5,8\n", "dpth,tmp"),
        ("Site:,Weir,Taken:,2024-05-03\ndpth,tmp\n1.5,9\n2.5,8\n", "dpth,tmp"),
        ("Read by hand,on,,site\ndpth,tmp,ph,o2\n1,9,7,5\n2,8,6,4\n", "dpth,tmp,ph,o2"),
        ("Gauge 4, upper weir\ndpth,tmp\n1.5,9\n2.5,8\n", "dpth,tmp"),
        ("Site:,Weir\nTaken:,2024-05-03\n\ndpth,tmp\n1.5,9\n2.5,8\n", "dpth,tmp"),
        ("emp,dept,Pay,,,yr\n,,base,bns,ot,\nAnn,HR,1,2,3,2020\nBob,IT,4,5,6,2021\n", "emp,dept,base,bns,ot,yr"),
        ("emp,Address,,\n,st,cty,ctry\nAnn,Elm,Oslo,NO\nBob,Oak,Bern,CH\n", "emp,st,cty,ctry"),
        ("emp,Pay,,,,\n,a,b,c,d,e\nAnn,1,2,3,4,5\n", "emp,a,b,c,d,e"),
        ("Staff list\n\nemp,Pay,,yr\n,base,bns,\nAnn,1,2,2020\n", "emp,base,bns,yr"),
        ("rgn,Q1,,Q2,\n,amt,qty,amt,qty\nN,1,2,3,4\n", "rgn,Q1 amt,Q1 qty,Q2 amt,Q2 qty"),
        ("rgn,Sales,,,\n,Web,,Shop,\n,a,b,c,d\nN,1,2,3,4\nS,5,6,7,8\n", "rgn,a,b,c,d"),
        (",amt,amt,qty\n,sum,avg,sum\nrgn,,,\nN,1,2,3\nS,4,5,6\nE,7,8,9\n", "rgn,amt sum,amt avg,qty sum"),
        ('"ID_NO,N,5,0","OWN_NM,C,30","REG_DT,D"\n1,Ann,02/29/24\n', "ID_NO,OWN_NM,REG_DT"),
        ('"size,M","size,L"\n1,2\n', None),
        ("emp,amt,,\nAnn,,late,x\nBob,2,,\nCy,3,,\n", "emp,amt,,"),
        ("emp,amt\nAnn,1\nBob,2\n\nCy,3\nDi,4\n\nTotal,10\n", "emp,amt"),
        ("emp,cty\nAnn,Oslo\nBob,Bern\n\nCy,Rome\nDi,Riga\n", "emp,cty"),
        ("emp,amt\nAnn,1\nBob,2\n\nemp,amt\nCy,3\n", "emp,amt"),
        ("a,b,,c,d\n1,2,,3,4\n5,6,,7,8\n", "a,b,,c,d"),
        ("emp,amt,yr\nAnn,1,2\nBob,2,3\n\nNote: net, rounded\nSource: pay, tax\n", "emp,amt,yr"),
        ("0,1,2\n5,3,9\n2,8,1\n", "0,1,2"),
        ("sample,400,410,420\nA,1,2,9\nB,4,3,2\n", "sample,400,410,420"),
        ("ctry,1/22/20,1/23/20\nNO,1,2\nCH,4,3\n", "ctry,1/22/20,1/23/20"),
        ("2019,2020\n15,25\n", "2019,2020"),
        ("1.5,2024-01-31\n", "1.5,2024-01-31"),
    ],
)
def test_the_names_are_found(read, text, names):
    [table] = read(text)
    assert table.names == (names.split(",") if names else ["size,M", "size,L"])


@pytest.mark.parametrize(
    "text",
    [
        "emp,amt\nAnn,1\nBob,2\n\nitm,qty,prc\nPen,3,4\n",
        "Staff\nemp,amt\nAnn,1\nBob,2\n\n\nStock\n\nitm,qty,prc\nPen,3,4\n",
        "emp,amt,,itm,qty,prc\nAnn,1,,Pen,3,4\nBob,2,,,,\n",
        "emp,amt,,,,\nAnn,1,,itm,qty,prc\nBob,2,,Pen,3,4\n",
        "emp,amt\n" + "Ann,1\n" * 300 + "\nitm,qty,prc\nPen,3,4\n",
    ],
    ids=range(5),
)
def test_several_tables_in_one_sheet(read, text):
    staff, stock = read(text)
    assert (staff.name, staff.names, staff.rows[0]) == ("t", ["emp", "amt"], ("Ann", "1"))
    assert (stock.name, stock.names, stock.rows) == ("t.2", ["itm", "qty", "prc"], [("Pen", "3", "4")])


@pytest.mark.parametrize(
    "text",
    [
        "7.25,10.5\n7.5,10.25\n",
        "Ann,ann@example.com\n",
        "Ann,Lee,Oslo,NO,123-45-6789\nBob,Ray,Bern,CH,987-65-4321\n",
        "1,Ann,Lee,Oslo,NO\n2,Bob,Ray,Bern,CH\n",
        "Ann,Oslo\nBob,Oslo\nCy,Oslo\n",
        "Staff list\n\nAnn,2024-01-31,5\nBob,2024-02-01,n/a\n",
    ],
)
def test_data_is_not_taken_for_names_nor_repeated_in_the_message(read, text):
    with pytest.raises(NameguessError, match=r"seems to have no header.*--header 1") as raised:
        read(text)
    assert "Ann" not in str(raised.value)
    assert len(read(text, header=1)) == 1


def test_the_header_can_be_given(read):
    text = "Report\n\nCust,Acct\nNm,Bal\nAnn,1\n"
    assert [read(text, header=rows)[0].names for rows in (4, "3-4")] == [["Nm", "Bal"], ["Cust Nm", "Acct Bal"]]
    with pytest.raises(NameguessError, match="row 2 is empty"):
        read(text, header=2)
    for wrong in (0, "4-3", "top"):
        with pytest.raises(NameguessError, match="--header takes"):
            read(text, header=wrong)


def test_a_row_of_units_is_no_sample_and_is_told(read, caplog):
    [table] = read("dpth,tmp\nm,degC\n1,9\n2,8\n")
    assert (table.names, table.rows[0]) == (["dpth", "tmp"], ("1", "9"))
    assert "holds no data" in caplog.text


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_the_row_names_of_r_get_a_column(tmp_path, separator):
    (tmp_path / "t.txt").write_text('"wt","grp"\n"1",2.5,"a"\n"2",3.5,"b"\n'.replace(",", separator))
    [table] = read_tables(tmp_path / "t.txt")
    assert (table.names, table.rows[0]) == (["", "wt", "grp"], ("1", "2.5", "a"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("客戶名稱,餘額", "big5"),
        ("고객명,잔액", "euc_kr"),
        ("顧客名,残高", "cp932"),
        ("imię,ilość", "cp1250"),
        ("имя,город", "cp1251"),
        (",".join(["order_date,amount"] * 200) + ",客户名称,余额", "gbk"),
    ],
    ids=range(6),
)
def test_old_encodings_are_told_apart(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_text(text, encoding)
    assert read_tables(tmp_path / "t.csv")[0].names == text.split(",")


@pytest.mark.parametrize(("name", "encoding"), [("größe", "cp1252"), ("学校", "gbk"), ("πόλη", "cp1253")])
def test_a_guessed_encoding_is_named_and_its_names_are_not_sure(tmp_path, caplog, name, encoding):
    (path := tmp_path / "t.csv").write_text(f"customer_name,{name}\n", encoding)

    def confidences(*options):
        lines = CliRunner().invoke(main, ["expand", str(path), "-f", "jsonl", *options]).stdout.splitlines()
        return [json.loads(line)["confidence"] for line in lines]

    given = confidences("--encoding", encoding)
    assert not caplog.text
    plain, foreign = confidences()
    assert foreign <= 0.5 < plain and given[0] > 0.5
    assert "t.csv: it was read as" in caplog.text and "--encoding" in caplog.text


def test_a_guess_that_bears_on_no_name_is_not_told(tmp_path, caplog):
    (tmp_path / "t.csv").write_text("nm,amt\nJosé,1\n", "cp1252")
    assert not read_tables(tmp_path / "t.csv")[0].encoding_unsure and not caplog.text


def test_skipped_rows_that_may_be_a_table_are_told(read, caplog):
    [table] = read("Model,X2\nPoints,3\nwv,ab,tr\n1,2,3\n4,6,5\n")
    assert table.names == ["wv", "ab", "tr"] and "2 rows of several cells above the header" in caplog.text
