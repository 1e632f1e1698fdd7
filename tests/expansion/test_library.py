import pandas as pd
import pytest

import nameguess
from nameguess import Table


def test_glossaries_are_files_and_dictionaries_whose_gaps_are_passed_over(tmp_path):
    (tmp_path / "terms.csv").write_text("column,label\nwdg,Widget\n")
    glossary = [tmp_path / "terms.csv", {"krk": "Kraken", "cust_id": " ", "ord_dt": float("nan"), "zip_cd": None}]
    found = nameguess.expand(["wdg", "krk", "cust_id", "ord_dt", "zip_cd"], engine="lexicon", glossary=glossary)
    assert [e.label for e in found] == ["Widget", "Kraken", "Customer ID", "Order Date", "ZIP Code"]


@pytest.mark.parametrize("headers", [[[]], [[], ["cust_id"], []]])
def test_tables_without_columns_give_no_labels(headers):
    found = nameguess.expand([Table.from_rows(f"t{i}", names) for i, names in enumerate(headers)], engine="lexicon")
    assert [e.column for e in found] == [name for names in headers for name in names]


def test_a_name_that_is_no_text_keeps_its_type():
    names = [2020, pd.Timestamp("2024-01-31")]
    frame = nameguess.rename(
        pd.DataFrame([[1, 2, 3]], columns=["bal", *names]), engine="lexicon", glossary={"bal": "Balance"}
    )
    assert list(frame.columns) == ["Balance", *names]


@pytest.mark.parametrize(
    ("place", "label"),
    [
        ("db.hr.orders", "Stage"),
        ("hr.orders", "Stage"),
        ("other.hr.orders", "Status"),
        ("db.Sales.Orders", "Street"),
        ("presales.orders", "Status"),
        ("shops", "State"),
    ],
)
def test_the_entry_that_is_nearest_to_a_table_wins(tmp_path, place, label):
    entries = ["column,label,table", "st,State,", "st,Status,orders", "st,Street,sales.orders", "st,Stage,db.hr.orders"]
    (tmp_path / "terms.csv").write_text("\n".join(entries))
    *namespace, name = place.split(".")
    table = Table.from_rows(name, ["ST"], namespace=tuple(namespace))
    [found] = nameguess.expand(table, engine="lexicon", glossary=tmp_path / "terms.csv")
    assert (found.label, found.confidence) == (label, 1.0)


def test_a_glossary_may_qualify_a_name_with_its_table():
    tables = [Table.from_rows(name, ["st", "addr.st"]) for name in ("orders", "shops")]
    found = nameguess.expand(tables, engine="lexicon", glossary={"hr.orders.st": "Stage", "addr.st": "Street"})
    assert [e.label if e.source == "glossary" else "" for e in found] == ["Stage", "Street", "", "Street"]


def test_a_mistyped_model_folder_is_not_replaced_by_the_shipped_one(tmp_path):
    with pytest.raises(nameguess.NameguessError, match="no such model folder"):
        nameguess.expand(["cust_nm"], engine="lexicon", model=tmp_path / "v33")
