import csv
import io
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.errors import NameguessError
from nameguess.expansion.learning.answers import Answers
from nameguess.formats.glossary import Entry, read_glossary, read_sheet
from nameguess.formats.selection import comment_for, is_usable, left_out
from nameguess.formats.writers import render
from nameguess.models.folder import ModelFolder


@pytest.fixture
def tables(labelled):
    return [
        labelled("orders", {"id": "ID", "st": ("State", 0.5), "007": ("007", 0.2), "=a1": ("=A1", 0.8996)}, ("hr",)),
        labelled("orders", {"id": "ID", "st": ("State", 0.6), "amt": ("Amount", 1, "comment")}, ("sales",)),
        labelled("shops", {"st": ("State", 0.7)}, ("sales",)),
    ]


def csv_rows(tables):
    return list(csv.DictReader(io.StringIO(render(tables, "csv").decode("utf-8-sig"), newline="")))


def save(path, rows, **style):
    with path.open("w", newline="", encoding=style.pop("encoding", "utf-8")) as file:
        csv.writer(file, **style).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return path


def without_rejected(tables, entries):
    answers = Answers(entries, ModelFolder())
    return [answers.apply(replace(table, parts=((),) * len(table.columns))) for table in tables]


def test_doubtful_and_repeated_names_come_first_and_repeats_last(tables):
    rows = csv_rows(tables)
    assert [row["column"] for row in rows] == ["st", "007", "'=a1", "id", "amt", "st", "st", "id"]
    assert [row["count"] for row in rows] == ["3", "1", "1", "2", "1", "", "", ""]
    assert (rows[0]["alternatives"], rows[2]["confidence"]) == ("Other | Else", "0.899")


def test_an_untouched_sheet_holds_nothing_reviewed(tables, tmp_path):
    path = save(tmp_path / "review.csv", csv_rows(tables))
    assert read_glossary(path) == []
    assert left_out(read_sheet(path)) == 5
    assert [comment_for(e) for e in read_sheet(path) if is_usable(e)] == ["ID [guessed]", "Amount", "ID [guessed]"]


def test_a_verdict_on_the_first_row_holds_for_repeats_without_their_own(tables, tmp_path):
    rows = csv_rows(tables)
    rows[0]["label"], rows[6]["label"], rows[3]["approved"] = "Status", "Street", "no"
    path = save(tmp_path / "review.csv", rows[::-1])
    assert {entry.location: entry.label for entry in read_glossary(path) if not entry.rejected} == {
        ("hr", "orders", "st"): "Status",
        ("sales", "orders", "st"): "Status",
        ("sales", "shops", "st"): "Street",
    }
    assert not any(is_usable(e, min_confidence=0) for e in read_sheet(path) if e.column == "id")


def test_a_nested_field_comes_back_under_its_dotted_name(labelled, tmp_path):
    table = labelled("events", {"cust.nm": "Name"})
    table = replace(table, columns=(replace(table.columns[0], location=("events", "cust", "nm")),))
    [entry] = read_glossary(save(tmp_path / "review.csv", [csv_rows([table])[0] | {"approved": "x"}]))
    assert (entry.table, entry.column) == ("events", "cust.nm")


def test_a_sheet_survives_a_european_spreadsheet(tables, tmp_path):
    rows = [row | {"confidence": row["confidence"].replace(".", ","), "my notes": "é"} for row in csv_rows(tables)]
    rows[1] |= {"column": "7", "label": "Größe"}
    rows[2] |= {"approved": " Yes ", "confidence": "8,99E-01"}
    assert read_glossary(save(tmp_path / "review.csv", rows, delimiter=";", encoding="cp1252")) == [
        Entry("007", "Größe", "orders", ("hr", "orders", "007")),
        Entry("=a1", "=A1", "orders", ("hr", "orders", "=a1")),
    ]


def test_a_workbook_holds_no_formula_and_comes_back_edited(tables, tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(render(tables, "xlsx")))
    assert (book.active["C4"].value, book.active["C4"].data_type, book.active["D4"].data_type) == ("=a1", "s", "s")
    book.active["E4"], book.active["D3"] = True, "Agent"
    book.create_sheet("Notes", 0)["A1"] = "Checked on Monday"
    book.save(tmp_path / "review.xlsx")
    assert [(e.column, e.label) for e in read_glossary(tmp_path / "review.xlsx")] == [("007", "Agent"), ("=a1", "=A1")]


@pytest.mark.parametrize(
    ("field", "value"), [("approved", "maybe"), ("location", "hr.orders"), ("confidence", "high"), ("confidence", "95")]
)
def test_a_cell_that_makes_no_sense_is_named(tables, tmp_path, field, value):
    rows = csv_rows(tables)
    rows[1][field] = value
    with pytest.raises(NameguessError, match=rf"review\.csv: row 3: .*{field}"):
        read_sheet(save(tmp_path / "review.csv", rows))


def test_a_sheet_without_its_suggestions_is_not_taken_for_a_glossary(tables, tmp_path):
    rows = [{field: cell for field, cell in row.items() if field != "suggested"} for row in csv_rows(tables)]
    with pytest.raises(NameguessError, match="needs the column 'suggested'"):
        read_glossary(save(tmp_path / "review.csv", rows))


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*"a=+@'\";,\\\n\r\t\x01 名\xa0", "_x000D_"])).map("".join), min_size=1))
def test_any_text_comes_back_unreviewed(labelled, tmp_path_factory, format, names):
    path = tmp_path_factory.getbasetemp() / f"any.{format}"
    path.write_bytes(render([labelled("t", {name: f"{name}x" for name in names})], format))
    read = {e.column: (e.label, e.source) for e in read_sheet(path)}
    assert read == {name: (f"{name}x".replace("\xa0", " ").strip(), "lexicon") for name in names}


def test_a_rejected_label_gives_way_wherever_the_verdict_reaches(tables, labelled, tmp_path):
    rows = csv_rows(tables)
    rows[3]["approved"], rows[6]["label"] = "no", ""  # `id` everywhere, and `st` in shops alone
    later = [*tables[1:], labelled("new", {"ID": "ID", "st": "State"}), labelled("t", {"id": ("ID", 1, "comment")})]
    again = without_rejected(later, read_glossary(save(tmp_path / "review.csv", rows)))
    labels = [[e.label for e in table.columns] for table in again]
    assert labels == [["Other", "State", "Amount"], ["Other"], ["Other", "State"], ["ID"]]
    assert (again[0].columns[0].alternatives, is_usable(again[0].columns[0], 0.51)) == (("Else",), False)
