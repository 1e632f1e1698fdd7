"""What the default engine promises of its labels."""

import random
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import nameguess
from nameguess import Table
from nameguess.cli import main
from nameguess.evaluation.labelled import read_labelled
from nameguess.expansion import schemas
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables
from nameguess.models.folder import ModelFolder
from nameguess.schema.expansion import SURE

EXAMPLE = Path(__file__).parents[2] / "examples/labelled.jsonl"


def expanded(table, names, **options):
    return {e.column: e for e in nameguess.expand(Table.from_rows(table, names), **options)}


def test_accuracy_on_the_example_holds():
    scores = nameguess.evaluate(EXAMPLE).scores
    assert scores.em > 72 and scores.top5 > 82 and scores.sure_em > 92 and scores.sure_share > 25


def test_labels_depend_neither_on_the_tables_order_nor_on_the_number_of_processes(monkeypatch):
    monkeypatch.setattr(schemas, "SCHEMA_COLUMNS", 150)
    tables = [each.table for each in read_labelled(EXAMPLE)]

    def by_table(some):
        return {each.table: each.columns for each in expand_tables(some, EngineOptions())}

    together = by_table(tables)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert by_table(random.Random(0).sample(tables, len(tables))) == together


def test_a_short_form_is_spelled_out_among_hundreds_of_readable_names():
    things = ["customer", "order", "invoice", "product", "supplier", "payment", "shipment", "account", "store", "lease"]
    facts = ["name", "status", "type", "code", "description", "number", "date", "amount", "category", "owner"]
    readable = [f"{when}_{thing}_{fact}" for when in ("first", "last") for thing in things for fact in facts]
    assert expanded("people", [*readable, "dob"])["dob"].label == "Date of Birth"


def test_a_prefix_is_read_once_or_left_out():
    names = ["cc_call_center_id", "cc_name", "cc_open_date", "cc_manager", "cc_employees", "cc_zip"]
    found = expanded("call_center", names)["cc_call_center_id"]
    assert found.label == "Call Center ID"
    assert not any("Call Center Call Center" in label for label in found.alternatives)


def test_a_table_s_initials_do_not_replace_an_everyday_acronym():
    assert expanded("invoice_detail", ["ID", "QTY", "AMT"])["ID"].label == "ID"


@pytest.mark.parametrize("name", ["id", "file_name", "notes", "zipCode", "Location ID"])
def test_a_plainly_readable_name_is_sure_and_has_no_alternatives(name):
    found = expanded("", [name])[name]
    assert found.confidence >= SURE and not found.alternatives


def test_an_unknown_part_stays_as_it_is():
    assert expanded("", ["QXZVPROPERTYNAME", "CHANGEDATE"])["QXZVPROPERTYNAME"].label == "QXZV Property Name"


def test_units_are_spelled_out_and_date_formats_kept():
    found = expanded("samples", ["lead (ug/L)", "area_m2", "load_yyyymmdd"])
    assert [e.label for e in found.values()] == ["Lead (Micrograms per Liter)", "Area Square Meters", "Load YYYYMMDD"]


def test_a_sentence_in_a_glossary_does_not_spread():
    glossary = {"sec_app_mths": "Months at time of application for the secondary applicant", "mths": "Months since any"}
    glossary["term"] = "The number of payments on the loan. Values are in months"
    assert expanded("loans", ["term_mths"], glossary=glossary)["term_mths"].label == "Term Months"


def test_a_name_is_sure_when_its_parts_are():
    names = [f"{thing}_qk" for thing in ("customer", "warehouse", "promotion", "web_page", "income_band", "reason")]
    found = expanded("", names, glossary={"qk": "Quarry Key"}).values()
    assert all(e.label.endswith(" Quarry Key") and e.confidence >= SURE for e in found)


def test_a_standard_s_second_meaning_and_letter_case_do_no_harm(tmp_path):
    (tmp_path / "standard.csv").write_text("column,label\nAcc,ACCOUNT\nAcc,Accrued\nNo,NUMBER of\nBal,BALANCE (net)\n")
    alone, told = (expanded("", ["acc_name"], glossary=g)["acc_name"] for g in (None, tmp_path / "standard.csv"))
    assert told.label == "Account Name" and told.confidence >= alone.confidence


def test_a_known_system_is_recognised_and_never_read_as_pinyin():
    names = ["kunnr", "land1", "name1", "ort01", "pstlz", "regio", "stras", "telf1", "ktokd", "lifnr", "erdat", "ernam"]
    [table] = expand_tables([Table.from_rows("kna1", names)], EngineOptions())
    assert table.fields[0].startswith("SAP")
    assert all(column.label.isascii() for column in table.columns)
    assert "Customer" in table.columns[0].label


def test_context_chooses_the_field():
    labels = [expanded("", ["HR"], context=context)["HR"].label for context in ("baseball batting", "intensive care")]
    assert labels == ["Home Runs", "Heart Rate"]


def test_a_model_folder_of_format_1_keeps_its_counts_and_says_so_once(tmp_path, caplog):
    shutil.unpack_archive(Path(__file__).with_name("model-0.1.0.zip"), tmp_path)
    for _ in range(2):
        assert expanded("", ["hrp_len", "whl_cnt"], model=tmp_path)["hrp_len"].label == "Harpoon Length"
    assert expanded("", ["hrp_len"])["hrp_len"].label != "Harpoon Length"
    assert caplog.text.count("its weights are for an older engine") == 1


@pytest.mark.parametrize("names", [[""], ["", "?"], ["_"] * 9])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_table_without_a_letter_comes_through(names, language):
    assert [e.label for e in nameguess.expand(names, language=language)] == names


def test_the_command_says_what_it_recognised():
    result = CliRunner().invoke(main, ["expand", "--names", "vbeln,posnr,matnr,werks,netwr,waerk,erdat,kunnr"])
    assert result.stderr.startswith("Recognised: SAP")
    assert not CliRunner().invoke(main, ["expand", "--names", "first_name,zip_cd"]).stderr


def test_the_shipped_files_are_those_that_one_run_made():
    shipped = ModelFolder.open()
    assert shipped.file_digests() == shipped.record["files"]


def test_unknown_names_that_look_like_pinyin_stay_english_beside_known_lookalikes():
    known = Table.from_rows("partners", ["konnr", "qdatu", "xcpdk", "zlspr", "ziban", "crblb", "gewei", "licha"])
    unknown = Table.from_rows("flags", ["xqzbh", "xzdlx", "kzjsl", "xfwmc", "zxgrq"])
    assert not all(e.label.isascii() for e in nameguess.expand(unknown))
    assert all(e.label.isascii() for t in expand_tables([known, unknown], EngineOptions()) for e in t.columns)
