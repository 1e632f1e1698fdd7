import pytest

import nameguess
from nameguess import Column, Table
from nameguess.expansion.comments import lesson_in


def expanded(name, comment, *others):
    columns = (Column(name, comment=comment), *map(Column, others))
    return [(e.label, e.source) for e in nameguess.expand(Table("t", columns), engine="lexicon", language="en")]


@pytest.mark.parametrize(
    ("name", "comment", "label"),
    [
        ("kunnr", "Customer Number", "Customer Number"),
        ("f01", "Loyalty tier. Set by the nightly job", "Loyalty tier"),
        ("cust_nm", "Client", "Client"),
        ("dob", "Date of birth (UTC)", "Date of birth"),
        ("is_actv", "Is active", "Is active"),
        ("dnc_flg", "Do not call flag", "Do not call flag"),
        ("pk", "Primary key", "Primary key"),
    ],
)
def test_a_comment_that_names_its_column_is_the_label(name, comment, label):
    assert expanded(name, comment) == [(label, "comment")]


@pytest.mark.parametrize(
    "comment",
    [
        *("Primary key", "FK to users.id", "DEPRECATED", "TODO", "n/a", "Do not use", "In cents", "Used for login"),
        *("When the row was inserted", "0=open, 1=closed", "1: yes, 2: no", "Unique identifier for customers"),
        *("https://example.com/wiki", "{{ var('note') }}", "ACCT_BAL"),
    ],
)
def test_a_remark_is_no_label_and_renames_no_other_column(comment):
    assert expanded("acct_bal", comment) == [("Account Balance", "lexicon")]
    for name in ("fax", "wdg", "wdg_code"):
        assert expanded(name, comment, "wdg_nm") == expanded(name, "", "wdg_nm")


def test_a_description_teaches_the_words_that_it_spells_out():
    found = expanded("krk_cd", "The code of the kraken that was seen", "krk_nm")
    assert found == [("Kraken Code", "lexicon"), ("Kraken Name", "lexicon")]


def test_the_grammar_of_a_description_stays_out_of_labels():
    assert lesson_in("ord_qty", "The quantity that was ordered") == ""
    assert expanded("ord_dt", "The date when it was ordered")[0] == ("Order Date", "lexicon")
