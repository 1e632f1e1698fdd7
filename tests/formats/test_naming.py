from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.expansion.rename import new_names
from nameguess.formats.naming import snake_case, unique_names


def test_snake_case_keeps_every_script():
    labels = ["Customer's ZIP Code", "% Paid (Net)", "客户 ID", "ग्राहक नाम"]
    assert list(map(snake_case, labels)) == ["customers_zip_code", "percent_paid_net", "客户_id", "ग्राहक_नाम"]


def test_a_numbered_name_does_not_take_one_that_is_wanted():
    assert unique_names(["a", "A", "a_2", "b"], taken=["B"]) == ["a", "A_3", "a_2", "b_2"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("aA_2名", max_size=6), max_size=20), st.integers(4, 12))
def test_names_are_unique_within_the_limit(wanted, limit):
    names = unique_names(wanted, limit)
    assert len({name.casefold() for name in names}) == len(wanted)
    assert all(len(name.encode()) <= limit for name in names)


def test_a_column_that_keeps_its_name_has_first_claim_on_it(labelled):
    columns = labelled("t", {"amt": "Amount", "amnt": "Amount", "amount": ("Sum", 0.3)}).columns
    assert new_names(columns, "snake") == ["amount_2", "amount_3", "amount"]
    assert new_names(columns, min_confidence=0) == ["Amount", "Amount_2", "Sum"]
