import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nameguess
from nameguess.errors import NameguessError
from nameguess.expansion.asking.doubts import Doubt, Doubts
from nameguess.expansion.asking.paste import prompts_for
from nameguess.expansion.asking.prompts import Prompter
from nameguess.expansion.asking.session import Session
from nameguess.expansion.engine import EngineOptions
from nameguess.formats.answers import AnswersFile
from nameguess.formats.glossary import Entry, read_glossary
from nameguess.formats.selection import comment_for, is_usable
from nameguess.schema.expansion import Part
from nameguess.schema.table import Table
from tests.asking.warehouse import TABLES


def opened(tables=TABLES):
    return Session(tables, EngineOptions(), file=AnswersFile("answers.csv"))


def labels(session):
    return {e.column: e for table in session.tables() for e in table.columns}


def test_the_short_form_that_settles_most_comes_first_and_nothing_twice():
    first, *others = nameguess.questions("warehouse.sql")
    assert (first.subject, first.kind, first.columns) == ("zk", "short form", 6)
    assert (first.examples[0].column, first.examples[0].type.lower()) == ("order_zk", "int")
    subjects = [question.subject for question in others]
    assert {"kxnnr", "wrblx"} <= set(subjects) and len(subjects) == len(set(subjects))
    assert not [subject for subject in subjects if "zk" in subject or subject in ("price", "reason")]


def test_skipping_a_short_form_brings_up_its_names():
    subjects = [question.subject for question in opened().questions(skip=["zk", "WRBLX"])]
    assert "order_zk" in subjects and not {"zk", "wrblx"} & set(subjects)


def test_the_command_lists_the_same(run):
    [line] = run("questions warehouse.sql --limit 1 --format jsonl").stdout.splitlines()
    assert json.loads(line)["subject"] == "zk"
    assert "order_zk" in run("questions warehouse.sql").stdout


def test_an_answer_is_saved_and_settles_the_names_that_have_it():
    session = opened()
    change = session.answer("zk", "ZONE KEY", by="ana")
    assert read_glossary("answers.csv") == [Entry("zk", "ZONE KEY", by="ana")]
    assert (len(change.relabelled), change.settled) == (6, 6)
    assert labels(session)["store_zk"].label == "Store Zone Key"
    assert "zk" not in [question.subject for question in session.questions()]
    fresh = {e.column: e for e in nameguess.expand("warehouse.sql", glossary="answers.csv")}
    assert all(fresh[e.column].label == e.label and fresh[e.column].confidence >= 0.9 for e in change.relabelled)


def test_a_whole_name_teaches_its_pieces():
    session = opened()
    session.answer("qzv_date", "Quiz Visit Date")
    found = labels(session)
    assert (found["qzv_date"].source, found["qzv_amount"].label) == ("glossary", "Quiz Visit Amount")


@pytest.mark.parametrize("relearn", [False, True])
def test_taking_back_restores_the_answer_before(relearn):
    session = opened()
    before = {name: e.label for name, e in labels(session).items()}
    first, second = session.answer("zk", "Zone Key"), session.answer("ZK", "Zip Key")
    assert [entry.label for entry in read_glossary("answers.csv")] == ["Zip Key"]
    if relearn:
        session.relearn()
    session.take_back(second)
    assert labels(session)["store_zk"].label == "Store Zone Key"
    session.take_back(first)
    assert labels(session)["store_zk"].label == before["store_zk"]
    assert (read_glossary("answers.csv"), session.questions(1)[0].subject) == ([], "zk")


def test_a_rejected_label_is_not_guessed_again():
    session = opened()
    wrong = labels(session)["qzv_date"].label
    session.reject("qzv_date", wrong)
    assert wrong not in (labels(session)["qzv_date"].label, labels(opened())["qzv_date"].label)


def test_a_far_reaching_answer_is_finished_later(monkeypatch):
    monkeypatch.setattr("nameguess.expansion.asking.session.AT_ONCE", 1)
    session = opened()
    change = session.answer("zk", "Zone Key")
    assert change.pending and not [question for question in session.questions() if "zk" in question.subject]
    assert len(change.relabelled) + len(session.finish()) == 6


def test_an_answer_corrects_a_glossary_that_is_only_read():
    terms = [Entry("zk", "Zest Key"), Entry("kxnnr", "Client")]
    session = Session(TABLES, EngineOptions(), terms)
    session.add([Entry("zk", "Zone Key", by="ana"), Entry("kxnnr", "Buyer", by="ana")])
    for _ in range(2):
        assert [labels(session)[name].label for name in ("store_zk", "kxnnr")] == ["Store Zone Key", "Buyer"]
        session.relearn()


def test_two_sessions_share_a_file():
    one, other = opened(), opened()
    one.answer("zk", "Zone Key")
    other.answer("kxnnr", "Buyer Number")
    one.sync()
    assert labels(one) == labels(other)
    assert len(read_glossary("answers.csv")) == 2


def test_a_model_s_answer_stays_a_guess_and_a_person_s_wins():
    session = opened()
    session.answer("zk", "Zone Key")
    said = {"kxnnr": "Buyer Number", "order_zk": "Order Zip Key", "zk": "Zip Key"}
    session.add(Entry(name, label, by="model:m", confidence=0.92) for name, label in said.items())
    assert nameguess.explain("kxnnr", answers="answers.csv").steps == [("kxnnr", "Buyer Number", "model:m")]
    for found in labels(session), {e.column: e for e in nameguess.expand("warehouse.sql", glossary="answers.csv")}:
        assert (found["kxnnr"].source, comment_for(found["kxnnr"])) == ("model:m", "Buyer Number [guessed]")
        assert [found[name].label for name in ("order_zk", "store_zk")] == ["Order Zone Key", "Store Zone Key"]


def test_a_model_that_agrees_makes_a_label_surer_and_an_unsure_one_changes_none():
    session = opened([Table.from_rows("t", ["cust_nm", "st"])])
    before = labels(session)
    session.add([Entry("cust_nm", "Custard Norm", by="model:m", confidence=0.35)])
    session.add([Entry("st", before["st"].label, by="model:m", confidence=0.92)])
    after = labels(session)
    assert (after["cust_nm"].label, after["cust_nm"].alternatives[0]) == ("Customer Name", "Custard Norm")
    assert before["st"].confidence < 0.9 <= after["st"].confidence


def test_pinyin():
    session = opened([Table.from_rows("xsxx", ["xm", "xb", "csrq", "sfzh", "zxq_mc", "zxq_dm", "zxq_lx", "lxdh"])])
    assert "zxq" in session.questions(1)[0].subject
    session.answer("zxq", "中心区")
    assert labels(session)["zxq_mc"].label == "中心区名称"


def test_an_empty_answer_is_refused():
    with pytest.raises(NameguessError, match="needs a name and a label"):
        opened().answer("zk", " ")


def test_a_naming_standard_with_two_meanings_harms_no_label():
    names = ["acc_balance", "acc_number", "acc_type"]
    plain = nameguess.expand(names)
    taught = nameguess.expand(names, glossary=[{"Acc": "ACCOUNT"}, {"Acc": "ACCRUAL"}])
    assert [e.label for e in taught] == ["Account Balance", "Account Number", "Account Type"]
    assert all(new.confidence >= old.confidence for old, new in zip(plain, taught, strict=True))


def test_a_short_form_holds_to_the_word_and_makes_usual_names_sure():
    [found] = nameguess.expand(["acct_sf_cd"], glossary={"sf": "Sufficient Funds"})
    assert (found.label, found.confidence >= 0.9) == ("Account Sufficient Funds Code", True)


def test_two_letters_in_one_table_do_not_bind_the_others():
    tables = [Table.from_rows("addresses", ["st"]), Table.from_rows("orders", ["st_date"])]
    session = Session(tables, EngineOptions())
    session.answer("st", "Street", table="addresses")
    for _ in range(2):
        assert [e.label for e in labels(session).values()] == ["Street", "Start Date"]
        session.relearn()


def test_an_entry_for_no_table_is_named(run, folder, caplog):
    (folder / "terms.csv").write_text("column,label,table\nprice,Net Price,orders.\nreason,Cause,hr.returns\n")
    run("expand warehouse.sql --glossary terms.csv")
    assert caplog.messages == ["No table is named 'orders.', as the glossary has it."]


def test_a_second_sheet_keeps_the_first_one_s_verdicts(run, folder):
    run("expand warehouse.sql -o first.csv")
    text = (folder / "first.csv").read_text().replace(",price,Price,,", ",price,Price,no,")
    (folder / "first.csv").write_text(text.replace(",reason,Reason,,", ",reason,Cause,,"))
    for _ in range(2):  # nobody has worked on the second, so it may be made again
        assert run("expand warehouse.sql --glossary first.csv -o second.csv").exit_code == 0
    assert set(read_glossary("second.csv")) == set(read_glossary("first.csv"))
    assert {(e.label, e.rejected) for e in read_glossary("second.csv")} == {("Price", True), ("Cause", False)}


_TEXT = st.lists(
    st.sampled_from(["zk", "Cust", "nm", "xm", "_", "_", " ", ".", "#", "2", "é", "名称", "İ", "\n", "("])
).map("".join)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(_TEXT, min_size=1, max_size=6), st.lists(st.tuples(_TEXT, st.sampled_from(["ana", "model:m"])), max_size=3)
)
def test_any_names_and_answers_can_be_asked_and_taken_back(names, answers):
    session = Session([Table.from_rows("t", [f"{name}x" for name in names])], EngineOptions())
    before, changes = session.tables()[0].columns, []
    for label, by in answers:
        prompts_for(Prompter(session))
        for question in session.questions(1):
            changes.append(session.add([Entry(question.subject, f"A {label}", by=by, confidence=0.9)]))
    assert session.sure == sum(map(is_usable, session.tables()[0].columns))
    for change in reversed(changes):
        session.take_back(change)
    assert session.tables()[0].columns == before


def test_a_usual_short_form_is_asked_once_for_the_doubtful_names_that_share_it():
    doubts, listed = Doubts(), "usual short form"
    for first, word in ("cust", "customer"), ("acct", "account"), ("addr", "address"):
        key, parts = f"{first} amt", [Part(first, word, listed, 0.9), Part("amt", "amount", listed, 0.8)]
        doubts.set(key, Doubt.of(key, 3, 0.7, parts, bool).with_usual(key, parts, bool))
    assert [(topic.key, len(topic.names)) for topic in doubts.topics(2)] == [("amt", 3)]
