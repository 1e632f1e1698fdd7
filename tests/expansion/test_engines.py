"""Both default engines, with the shipped assets and the real language model."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nameguess
from nameguess import Column, NameguessError, Table
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables
from nameguess.models.folder import ModelFolder
from nameguess.schema.expansion import SURE


@pytest.fixture(params=["lexicon", "local"])
def engine(request):
    return request.param


def labels(names, engine="lexicon", **options):
    return [found.label for found in nameguess.expand(names, engine=engine, **options)]


def label_in(table, engine="lexicon", position=0):
    return expand_tables([table], EngineOptions(engine))[0].columns[position].label


def test_abbreviations_become_labels_that_read_well(engine):
    expected = {
        "CUST_ACCT_BAL": "Customer Account Balance",
        "custId": "Customer ID",
        "zip_cd": "ZIP Code",
        "no_units": "Number of Units",
        "INVAMT": "Invoice Amount",
        "Order #": "Order Number",
        "addr2": "Address 2",
        "txn_dt": "Transaction Date",
        "dob": "Date of Birth",
    }
    assert labels([*expected], engine) == [*expected.values()]


def test_acronyms_with_digits_stay_whole():
    expected = {"b2b_flag": "B2B Flag", "PM2.5": "PM2.5", "pm25_avg": "PM2.5 Average", "h2o_lvl": "H2O Level"}
    assert labels([*expected]) == [*expected.values()]


def test_a_name_with_an_english_label_is_not_taken_for_pinyin():
    table = Table.from_rows("vbak", ["kunnr", "vbeln", "erdat"])
    documented = Table("kna1", (Column("kunnr", comment="Customer Number"),))
    assert expand_tables([table, documented], EngineOptions("lexicon"))[0].columns[0].label == "Customer Number"


def test_readable_names_keep_their_words_and_are_sure(engine):
    expected = {
        "first_name": "First Name",
        "orderDate": "Order Date",
        "TOTAL AMOUNT": "Total Amount",
        "Driver's License": "Driver's License",
        "Größe": "Größe",
        "nombre_cliente": "Nombre Cliente",
        "客户名称": "客户名称",
        "고객명": "고객명",
    }
    found = nameguess.expand([*expected], engine=engine)
    assert [one.label for one in found] == [*expected.values()]
    assert min(one.confidence for one in found) >= SURE


@pytest.mark.parametrize("name", ["", " ", "???", "xqzvwk", "q" * 5000])
def test_what_nothing_explains_comes_back_unsure(engine, name):
    found = nameguess.expand(["cust_nm", name, "ord_dt"], engine=engine)[1]
    assert found.label == name
    assert found.confidence < 0.5


def test_a_few_short_forms_in_a_large_readable_schema_are_expanded():
    things = ["customer", "order", "invoice", "product", "supplier", "payment", "shipment", "account", "store"]
    facts = ["name", "status", "type", "code", "description", "number", "date", "amount", "category", "owner"]
    readable = [f"{thing}_{fact}" for thing in things for fact in facts]
    assert labels([*readable, "cust_nm", "pmt_amt", "qty"])[-3:] == ["Customer Name", "Payment Amount", "Quantity"]


def test_values_choose_between_readings(engine):
    assert (
        label_in(Table("stops", (Column("LONG", ("-122.41942",)), Column("STP_NM", ("Main",)))), engine) == "Longitude"
    )


def test_the_table_s_name_explains_initials(engine):
    table = Table.from_rows("PurchaseContract", ["PCId", "PCStrtDt", "VndrNm"])
    assert label_in(table, engine, 1) == "Purchase Contract Start Date"


def test_a_glossary_wins_and_teaches(engine):
    glossary = {"CUST_BAL": "Custodian Balance", "WDG_CNT": "Wedge Count"}
    found = nameguess.expand(["CUST_BAL", "CUST_NM", "TOT_WDG_WT"], engine=engine, glossary=glossary)
    assert [one.label for one in found] == ["Custodian Balance", "Custodian Name", "Total Wedge Weight"]
    assert [one.source for one in found] == ["glossary", engine, engine]


@pytest.mark.parametrize(
    ("name", "label", "other", "expected"),
    [
        ("CUST_BAL", "Custodian Balance", "CUST_ID", "Custodian ID"),
        ("INV_DT", "Investigation Date", "INV_NO", "Investigation Number"),
        ("PROD_CD", "Producer Code", "PROD_ID", "Producer ID"),
    ],
)
def test_one_entry_outweighs_the_commonest_reading(engine, name, label, other, expected):
    assert labels([other], engine, glossary={name: label}) == [expected]


def test_a_short_form_in_a_glossary_beats_its_usual_reading(engine):
    found = labels(
        ["tot_bal", "cust_amt", "no_cd"], engine, glossary={"BAL": "Ballast", "amt": "Sum", "NO": "Nitric Oxide"}
    )
    assert found == ["Total Ballast", "Customer Sum", "Nitric Oxide Code"]


def test_comments_teach_and_stay():
    table = Table("t", (Column("krk_cd", comment="Kraken code (see the manual)"), Column("krk_nm")))
    found = expand_tables([table], EngineOptions("lexicon"))[0].columns
    assert [(one.label, one.source) for one in found] == [("Kraken code", "comment"), ("Kraken Name", "lexicon")]


def test_a_comment_that_describes_does_not_rename_other_columns():
    described = Column("qty", comment="Units on hand"), Column("cust_id", comment="ID of the buyer")
    table = Table("cust", (Column("ord_qty"), Column("cust_nm"), *described), comment="People who buy")
    found = expand_tables([table], EngineOptions("lexicon"))[0].columns
    assert [one.label for one in found[:2]] == ["Order Quantity", "Customer Name"]


def test_a_repeated_name_gets_one_label():
    tables = [Table.from_rows(name, ["crt_dt", "upd_usr", f"{name}_id"]) for name in ("orders", "items", "stores")]
    assert len({table.columns[1].label for table in expand_tables(tables, EngineOptions("lexicon"))}) == 1


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text(max_size=30) | st.text("aeCSTnm_ 1#%&.'(İßſ\u0301\n", max_size=20), min_size=1, max_size=4))
def test_any_names_get_one_answer_each(names):
    found = nameguess.expand(names, engine="lexicon")
    assert [one.column for one in found] == names
    for one in found:
        assert 0 <= one.confidence <= 1
        assert len(one.alternatives) <= 4
        assert one.label not in one.alternatives


def test_the_lexicon_engine_loads_no_model_runtime():
    code = "import nameguess, sys; nameguess.expand(['cust_nm'], engine='lexicon'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "transformers", "prefect", "dask", "pandas"} & {*loaded}


def test_another_model_does_not_get_the_shipped_adapter(tiny_model):
    assert ModelFolder.open(tiny_model).adapter is None
    assert labels(["cust_acct_bal"], "local", model=tiny_model) == ["Customer Account Balance"]


def test_a_missing_model_is_an_error_that_names_the_way_out(tmp_path):
    with pytest.raises(NameguessError, match=r"no such model folder\. --engine lexicon"):
        nameguess.expand(["cust_nm"], model=tmp_path / "absent")


@pytest.mark.parametrize("kind", ["GPT2Tokenizer", "BertTokenizer"])
def test_a_model_without_its_tokenizer_is_an_error(tiny_model, tmp_path, kind):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_bytes((tiny_model / name).read_bytes())
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"tokenizer_class": kind}))
    with pytest.raises(NameguessError, match="tokenizer's files are missing"):
        nameguess.expand(["cust_nm"], model=tmp_path, decoder="greedy")


def test_a_half_downloaded_model_is_an_error(tiny_model, tmp_path):
    for file in tiny_model.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes()[: 1000 if file.suffix == ".safetensors" else None])
    with pytest.raises(NameguessError, match="cannot load the model"):
        nameguess.expand(["cust_nm"], model=tmp_path)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("nameguess.json", json.dumps({"format": 99}), "newer nameguess"),
        ("nameguess.json", "{", "damaged"),
        ("weights/english/weights.json", "[]", "cannot read the weights"),
        ("weights/english/weights.json", '{"first": {"features": {"tea": [1]}, "bias": [], "out": []}}', "'tea'"),
        ("fields/english/fields.json", "[]", "cannot read the fields"),
        ("lexicon/arrays.npz", "", "cannot read the lexicon"),
        ("suitability/network.npz", "PK", "cannot read the network"),
    ],
)
def test_a_bad_model_folder_is_one_line(tmp_path, file, text, message):
    ModelFolder(tmp_path).save()
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(text)
    with pytest.raises(NameguessError, match=message):
        nameguess.expand(["cust_nm"], engine="lexicon", model=tmp_path)
