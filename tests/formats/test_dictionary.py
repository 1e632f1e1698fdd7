import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.errors import NameguessError
from nameguess.formats.glossary import Entry, entries_in, read_glossary

TERMS = [Entry("ACCT", "Account"), Entry("BAL", "Balance"), Entry("CUST", "Customer")]
SENTENCE = "The day on which the customer first ordered."


def read(text, fields=None):
    return entries_in({"": [*csv.reader(io.StringIO(text))]}, fields)


@pytest.mark.parametrize(
    "header",
    [
        *("Field Name,Description", "Abbreviation,Word", "Abbr.,Term", "Acronym,Name", "Name,Meaning", "字段名,中文名"),
        *("Physical Name,Logical Name", "COLUMN_NAME,COMMENTS", "Variable,Label", "Kürzel,Bedeutung", "字段名称,说明"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_headings_in_either_order(header, step):
    rows = [header.split(","), *([e.column, e.label] for e in TERMS)]
    assert read("Our terms\n\n" + "".join(",".join(row[::step]) + "\n" for row in rows)) == TERMS


def test_a_list_without_headings_keeps_its_first_row():
    assert read("Account,ACCT\nBalance,BAL\nCustomer,CUST\n") == TERMS
    assert read("2,To\nACCT,Account\nBAL,Balance\nCUST,Customer\n") == [Entry("2", "To"), *TERMS]


def test_a_title_row_beats_the_sheets_title():
    sheets = {
        title: [["表名", table, "中文名", title], ["字段名", "中文名", "类型", "长度"], ["bh", label, "C", "8"]]
        for title, table, label in [("客户表", "khb", "客户编号"), ("合同表", "htb", "合同编号")]
    }
    assert entries_in(sheets) == [Entry("bh", "客户编号", "khb"), Entry("bh", "合同编号", "htb")]


def test_content_tells_two_names_apart():
    text = "序号,字段名称,字段代码,类型,备注\n1,客户名称,khmc,C,不可为空\n2,性别,xb,C,1男 2女\n"
    assert read(text) == [Entry("khmc", "客户名称"), Entry("xb", "性别")]


def test_a_sentence_is_a_description_and_a_term_a_label(tmp_path, caplog):
    remarks = [
        "Primary key",
        "In cents",
        "Set when it is paid",
        "1=open; 2=shut",
        "客户首次下单的日期，可为空",
        SENTENCE,
    ]
    rows = [
        ["Field Name", "Description"],
        ["kunnr", "Customer number."],
        *([f"c{i}", r] for i, r in enumerate(remarks)),
    ]
    with (tmp_path / "theirs.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    described = [Entry(f"c{i}", "", description=remark) for i, remark in enumerate(remarks)]
    assert read_glossary(tmp_path / "theirs.csv") == [Entry("kunnr", "Customer number"), *described]
    assert "names from 'Field Name', descriptions from 'Description'. Labels: 1. Descriptions: 6." in caplog.text


def test_our_own_headings_need_no_word_and_take_descriptions(caplog):
    entries = read(f"column,label,description\nfo_dt,First Order Date,{SENTENCE}\nfod,{SENTENCE},\n")
    described = [Entry(name, "", description=SENTENCE) for name in ("fo_dt", "fod")]
    assert entries == [Entry("fo_dt", "First Order Date"), *described]
    assert not caplog.text


def test_a_workbook_with_a_sheet_for_each_table(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active.append(["Version", "3"])
    for table, label in ("addresses", "Street"), ("orders", "Status"):
        sheet = book.create_sheet(table)
        for row in ["#", "Column Name", "Data Type", "Business Name"], [1, "st", "text", label]:
            sheet.append(row)
    book.save(tmp_path / "theirs.xlsx")
    assert read_glossary(tmp_path / "theirs.xlsx") == [
        Entry("st", "Street", "addresses"),
        Entry("st", "Status", "orders"),
    ]
    assert "tables from the titles" in caplog.text and "Passed over the sheets 'Cover'" in caplog.text
    assert {entry.table for entry in read_glossary(tmp_path / "theirs.xlsx", fields="table=")} == {""}


@pytest.mark.parametrize(
    "text",
    [
        "Table,Field,Title\na,st,Street\n,no,Number\nb,st,Status\n",
        "Table: a\nField,Title\nst,Street\nno,Number\n\nTable: b\nField,Title\nst,Status\n",
    ],
)
def test_a_table_that_is_named_once_holds_until_the_next(text):
    assert read(text) == [Entry("st", "Street", "a"), Entry("no", "Number", "a"), Entry("st", "Status", "b")]


@pytest.mark.parametrize(
    ("text", "cause", "fields"),
    [
        ("Field,Alias,Business Name\nBAL,Bal,Balance\n", "'Alias' and 'Business Name' could each be", "label=3"),
        ("Word,Abbreviation\nBAL,Balance\n", "under 'Word' abbreviate those under", "column=word,label=Abbreviation"),
        ("Ours,Theirs\nBAL,Balance\n", r"header \(Ours, Theirs\) must have", {"column": "Ours", "label": "Theirs"}),
    ],
)
def test_what_is_ambiguous_is_named_and_the_option_settles_it(text, cause, fields, tmp_path):
    (tmp_path / "theirs.csv").write_text(text)
    with pytest.raises(NameguessError, match=rf"theirs\.csv: .*{cause}.*--glossary-fields"):
        read_glossary(tmp_path / "theirs.csv")
    assert read_glossary(tmp_path / "theirs.csv", fields=fields) == [Entry("BAL", "Balance")]


@pytest.mark.parametrize(("fields", "cause"), [("name=Field", "'name' is none of"), ("label=Nope", "lack a name")])
def test_a_wrong_option_is_refused(fields, cause, tmp_path):
    (tmp_path / "theirs.csv").write_text("Field,Title\nBAL,Balance\n")
    with pytest.raises(NameguessError, match=cause):
        read_glossary(tmp_path / "theirs.csv", fields=fields)


def test_the_option_leaves_another_glossary_with_our_headings_alone():
    assert read("column,label\nBAL,Balance\n", "column=Ours,label=Theirs") == [Entry("BAL", "Balance")]


CELLS = st.sampled_from(
    ["", "column", "label", "Table", "Name", "Notes", "Abbr", "BAL", "Balance", "说明", SENTENCE, "1"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(CELLS, max_size=4), min_size=1, max_size=5), st.sampled_from([None, "table=", "label=2"]))
def test_any_grid_is_read_or_refused(tmp_path_factory, rows, fields):
    path = tmp_path_factory.getbasetemp() / "grid.csv"
    path.write_text("".join(",".join(row) + "\n" for row in rows), "utf-8")
    try:
        entries = read_glossary(path, fields=fields)
    except NameguessError:
        return
    assert all(entry.column and bool(entry.label) != bool(entry.description) for entry in entries)
