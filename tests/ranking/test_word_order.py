import nameguess
from nameguess.english.word_order import head_first_names, head_last, in_name_order
from nameguess.schema.expansion import Part

HEAD_FIRST = ["NM_CUST", "DT_BIRTH", "QTY_ORD", "AMT_TOT", "ID_CUST", "CD_QZXW", "date_created"]


def labels(names, **options):
    return [each.label for each in nameguess.expand(names, **options)]


def test_a_schema_that_leads_with_class_words_gets_labels_in_the_usual_order():
    assert labels(HEAD_FIRST)[:5] == ["Customer Name", "Birth Date", "Order Quantity", "Total Amount", "Customer ID"]
    assert labels(HEAD_FIRST)[-1] == "Date Created"


def test_a_name_that_nothing_explains_comes_back_in_its_own_order():
    unknown = nameguess.expand(HEAD_FIRST)[5]
    assert "QZXW_CD" not in (unknown.label, *unknown.alternatives)


def test_a_few_such_names_are_no_convention():
    assert head_first_names(["id_cust", "id_ord", "id_prod", "id_shop"]) == set()
    assert head_first_names([*HEAD_FIRST, "ship_dt", "ord_cd", "prod_nm"]) == set()


def test_answers_and_explanations_keep_the_order():
    assert labels(HEAD_FIRST, glossary={"cust": "Custodian"})[0] == "Custodian Name"
    explained = nameguess.explain("DT_BIRTH", beside=HEAD_FIRST)
    assert [step.words for step in explained.steps] == ["birth", "date"] and explained.reasons


def test_parts_come_in_the_order_of_the_name():
    birth, date = Part("birth", "birth", "as written", 0.9), Part("dt", "date", "shortened", 0.9)
    assert head_last("dtBirth") == "Birth_dt"
    assert in_name_order("dtBirth", [birth, date]) == (date, birth)
    assert in_name_order("dtBirth", [Part("birthdt", "birth date", "known name", 0.9)]) == ()
