import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nameguess

FRAME = pd.DataFrame({"kxnnr": [1], "<b>zq</b>": [2]})


def test_a_frame_gets_a_name_and_a_dictionary_names_several():
    assert {e.table for e in nameguess.expand(FRAME, table="orders")} == {"orders"}
    frames = {"orders": FRAME, "refunds": pl.DataFrame({"kxnnr": [1]})}
    found = nameguess.expand(frames, glossary={"refunds.kxnnr": "Payee"})
    assert [(e.table, e.label == "Payee") for e in found] == [("orders", False), ("orders", False), ("refunds", True)]
    with pytest.raises(nameguess.NameguessError, match="only table"):
        nameguess.expand(frames, table="orders")


@pytest.mark.parametrize(
    "make",
    [
        *(pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table),
        lambda data: pd.DataFrame(data).set_index("Field Name"),
        lambda data: pd.DataFrame(data).set_index("Field Name")["Description"],
    ],
)
def test_a_frame_is_a_glossary(make):
    glossary = make({"Field Name": ["kxnnr", "other"], "Description": ["Buyer Number", None]})
    assert nameguess.expand(FRAME, glossary=glossary)[0].label == "Buyer Number"


@pytest.mark.parametrize(("glossary", "cause"), [(pd.DataFrame({"a": [1], "b": [2]}), "column and label"), (3, "int")])
def test_a_glossary_that_is_none_gets_a_clear_error(glossary, cause):
    with pytest.raises(nameguess.NameguessError, match=cause):
        nameguess.expand(FRAME, glossary=glossary)


def test_the_result_is_a_list_that_shows_as_a_table_and_converts():
    found = nameguess.expand(FRAME)
    assert isinstance(found, list) and found == [*found]
    shown = found[1:]._repr_html_()
    assert "&lt;b&gt;zq" in shown and "<b>" not in shown and "kxnnr" not in shown
    for frame in found.to_pandas(), found.to_polars(), found.to_arrow().to_pydict(), pd.DataFrame(found):
        assert [*frame["label"]] == [e.label for e in found]
    assert "label" in found[:0].to_pandas()


@pytest.mark.parametrize(
    ("style", "names"),
    [("label", ["Buyer Number", "Zone Key", "Qzx Wrblx"]), ("snake", ["buyer_number", "zone_key", "qzx_wrblx"])],
)
def test_rename_has_one_letter_case_and_tells_what_it_left(style, names, caplog):
    frame = pd.DataFrame(columns=["KXNNR", "zk", "QZX_WRBLX"])
    assert [*nameguess.rename(frame, style=style, glossary={"kxnnr": "BUYER NUMBER", "zk": "zone key"})] == names
    assert "Left 1 of 3 names in their own words: QZX_WRBLX" in caplog.text


def test_dir_lists_the_functions():
    assert {"expand", "rename", "questions", "apply"} <= {*dir(nameguess)}
