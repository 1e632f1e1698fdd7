"""A dictionary's sentences go to comments, its terms to aliases, and the sheet carries both."""

import duckdb
import openpyxl
import pytest
import yaml
from click.testing import CliRunner

from nameguess.cli import main
from nameguess.formats.glossary import read_glossary

SENTENCE = "True once the loan has been written off."
DICTIONARY = f"Table,Field Name,Description\nloans,xq_flg,{SENTENCE}\nloans,kxnnr,Buyer Number\nlaons,a,Typo\n"


@pytest.fixture(autouse=True)
def warehouse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs.csv").write_text(DICTIONARY)
    with duckdb.connect("bank.duckdb") as database:
        database.execute("CREATE TABLE loans (xq_flg bool, kxnnr int, order_zk int, store_zk int, wrblx int)")
        database.execute("COMMENT ON COLUMN loans.wrblx IS 'Ask Bob before you use this'")


def run(*words, status=0):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def comments():
    with duckdb.connect("bank.duckdb") as database:
        return dict(database.execute("SELECT column_name, comment FROM duckdb_columns() WHERE NOT internal").fetchall())


def test_a_sentence_is_never_an_alias(caplog):
    def written(format):
        return CliRunner().invoke(main, ["expand", "bank.duckdb", "--glossary", "theirs.csv", "-f", format]).stdout

    views = written("views").lower()
    assert "buyer" in views and "written" not in views
    assert all(SENTENCE in written(format) for format in ("sql", "ddl", "markdown", "jsonl", "csv"))
    columns = yaml.safe_load(written("dbt"))["sources"][0]["tables"][0]["columns"]
    assert columns[:2] == [
        {"name": "xq_flg", "description": SENTENCE},
        {"name": "kxnnr", "description": "Buyer Number"},
    ]
    assert "'laons'" in caplog.text


def test_apply_writes_a_sentence_once():
    run("apply", "bank.duckdb", "--glossary", "theirs.csv", "--write")
    first = comments()
    assert (first["xq_flg"], first["kxnnr"]) == (SENTENCE, "Buyer Number")
    run("apply", "bank.duckdb", "--glossary", "theirs.csv", "--write")
    assert comments() == first


def test_the_workbook_has_types_comments_and_questions_whose_answers_count():
    run("expand", "bank.duckdb", "--glossary", "theirs.csv", "-o", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    header, *rows = book["Review"].values
    row = next(dict(zip(header, row, strict=True)) for row in rows if "wrblx" in row)
    assert (row["type"], row["comment"]) == ("INTEGER", "Ask Bob before you use this")
    subject, label, settles, *_ = next(row for row in book["Questions"].rows if row[0].value == "zk")
    assert (subject.value, label.value, settles.value) == ("zk", None, 2)
    label.value = "Zone Key"
    book.save("review.xlsx")

    assert "holds reviewed rows" in run("expand", "bank.duckdb", "-o", "review.xlsx", status=1)
    run("apply", "bank.duckdb", "review.xlsx", "--write")
    written = comments()
    assert (written["xq_flg"], written["kxnnr"]) == (SENTENCE, "Buyer Number")
    assert written["order_zk"].startswith("Order Zone Key")


def test_a_new_workbook_carries_the_answers_on():
    def type_in(path, label):
        book = openpyxl.load_workbook(path)
        [row] = (row for row in book["Questions"].rows if row[0].value == "zk")
        row[1].value = label
        book.save(path)

    def answers(path):
        return {(e.column, e.label or e.description) for e in read_glossary(path)}

    run("expand", "bank.duckdb", "-o", "first.xlsx")
    type_in("first.xlsx", "Zone Key")
    book = openpyxl.load_workbook("first.xlsx")
    book["Questions"].append(["xq_flg", SENTENCE])
    book.save("first.xlsx")
    for old, new in ("first", "second"), ("first", "second"), ("second", "third"):  # an untouched one may be made again
        run("expand", "bank.duckdb", "--glossary", f"{old}.xlsx", "-o", f"{new}.xlsx")
        assert answers(f"{new}.xlsx") == {("zk", "Zone Key"), ("xq_flg", SENTENCE)}

    type_in("third.xlsx", "Zip Key")
    assert ("zk", "Zip Key") in answers("third.xlsx")
    assert "holds reviewed rows" in run("expand", "bank.duckdb", "-o", "third.xlsx", status=1)
    assert "one of the inputs" in run("expand", "bank.duckdb", "--glossary", "third.xlsx", "-o", "third.xlsx", status=1)
    run("apply", "bank.duckdb", "second.xlsx", "--write")
    assert comments()["order_zk"].startswith("Order Zone Key")
