import pytest

import nameguess
from nameguess import Column, Table


def expanded(name, comment, *others):
    columns = (Column(name, comment=comment), *map(Column, others))
    return [(e.label, e.source) for e in nameguess.expand(Table("t", columns), engine="lexicon", language="en")]


@pytest.mark.parametrize(
    ("name", "comment", "label"),
    [
        ("kunnr", "Customer Number", "Customer Number"),
        ("lyl_tr", "Loyalty tier. Set by the nightly job", "Loyalty tier"),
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
        *("PHI", "ask Bob", "YYYY-MM-DD", "Masked in prod"),
    ],
)
def test_a_remark_is_no_label_and_renames_no_other_column(comment):
    assert expanded("acct_bal", comment) == [("Account Balance", "lexicon")]
    for name in ("fax", "wdg", "wdg_code"):
        (_, source), other = expanded(name, comment, "wdg_nm")
        assert source == "lexicon" and other == expanded(name, "", "wdg_nm")[1]
        assert comment not in [e.label for e in nameguess.expand(commented({name: comment})) if e.confidence >= 0.9]


def commented(comments):
    return Table("t", tuple(Column(name, comment=comment) for name, comment in comments.items()))


def test_a_term_on_an_opaque_name_is_doubtful_alone_and_sure_among_terms():
    terms = {"f01": "Loyalty tier", "f02": "Last name", "f03": "Billing address", "f04": "Account status"}
    alone = nameguess.expand(commented({"f01": terms["f01"]}))[0]
    assert (alone.label, alone.source) == ("Loyalty tier", "lexicon") and alone.confidence < 0.9
    *among, remarked = nameguess.expand(commented(terms | {"ssn": "Restricted access"}))
    assert [(e.label, e.source) for e in among[:4]] == [(term, "comment") for term in terms.values()]
    assert remarked.source == "lexicon" and remarked.label != "Restricted access"


def test_a_description_teaches_the_words_that_it_spells_out():
    found = expanded("krk_cd", "The code of the kraken that was seen", "krk_nm")
    assert found == [("Kraken Code", "lexicon"), ("Kraken Name", "lexicon")]


def test_the_grammar_of_a_description_stays_out_of_labels():
    assert expanded("ord_dt", "The date when it was ordered")[0] == ("Order Date", "lexicon")
