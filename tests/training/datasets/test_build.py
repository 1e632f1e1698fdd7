import json
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from nameguess.errors import NameguessError
from nameguess.evaluation.labelled import read_labelled
from nameguess.jobs.storage import write_json
from nameguess.rules.automaton import stands_for
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence
from nameguess.schema.table import Table
from nameguess.training.cleaning.rules import CleanSettings
from nameguess.training.cleaning.run import clean_corpus
from nameguess.training.datasets.build import build_dataset
from nameguess.training.datasets.heuristics import keep_first, remove_duplicates, remove_vowels, shorten_by_rule
from nameguess.training.datasets.schemes import DatasetSettings
from nameguess.training.datasets.selection import MOST_REPEATS, sample_sources

ENGLISH = [
    {"table": "t", "columns": ["transfer", "Ledger", f"date_of_birth_{n}", "customerID"], "rows": [["a", "b", n, "d"]]}
    for n in range(400)
] + [{"table": "no entry", "columns": ["Ledger", "Year to Date Balance"]}]
CHINESE = [{"table": "订单", "columns": ["订单日期", f"金额{n}", "用户ID(主键)"]} for n in range(100)]


@pytest.fixture(scope="module")
def make(dask_client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, records in [("english", ENGLISH), ("mixed", ENGLISH + CHINESE), ("reversed", (ENGLISH + CHINESE)[::-1])]:
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
        cleaning = CleanSettings(min_rows=1, keep_schema_only=True)
        clean_corpus([folder / f"{name}.jsonl"], folder / name, cleaning, dask_client)
    write_json(folder / "lookup", {"transfer": ["xfer"]})
    write_json(folder / "candidates", {"transfer": ["tsf", "tnsfr"], "ledger": ["ldg", "ledg"]})
    write_json(folder / "translations", {"transfer": "转账", "ledger": "账本"})

    def build(scheme, corpus="mixed", translated=False, **settings):
        target = tmp_path_factory.mktemp("set")
        inputs = folder / "lookup", folder / "candidates", folder / "translations" if translated else None
        report = build_dataset(scheme, folder / corpus, target, DatasetSettings(**settings), *inputs)
        return read_labelled(target / "train.jsonl"), read_labelled(target / "test.jsonl"), report

    return build


def shares(tables, position):
    names = Counter(labelled.table.names[position].lower() for labelled in tables if labelled.table.name == "t")
    return {name: count / names.total() for name, count in names.items()}


@hypothesis_settings(derandomize=True, deadline=None)
@given(st.text("abcdeilno", min_size=1, max_size=15), st.integers())
def test_a_rule_keeps_the_first_letter_and_only_deletes(word, seed):
    short = shorten_by_rule(word, Random(seed))
    assert short[0] == word[0] and is_subsequence(short, word)


def test_the_three_rules():
    rules = keep_first, remove_vowels, remove_duplicates
    assert [rule("address", 4, Random(0)) for rule in rules] == ["addr", "addrss", "adrs"]


@pytest.mark.parametrize("scheme", ["rule", "rtdg", "non_subsequence", "pinyin", "conventional"])
def test_sets_are_seeded_apart_and_decodable_whatever_the_corpus_order(make, scheme):
    train, test, report = make(scheme)
    assert (train, test, report) == make(scheme, "reversed")
    assert train != make(scheme, seed=1)[0]
    assert (report.train_tables, report.test_columns) == (len(train), sum(len(t.labels) for t in test))
    assert not {t.labels for t in train} & {t.labels for t in test}
    assert all(stands_for(*pair) for t in test for pair in zip(t.table.names, t.labels, strict=True))
    assert make(scheme, max_train_tables=5)[0] == train[:5]


def test_names_vary_in_case_and_separators_and_labels_do_not(make):
    train = [labelled for labelled in make("rule", p_keep=1)[0] if labelled.table.name == "t"]
    assert {t.table.names[3] for t in train} >= {"customer_id", "CUSTOMER_ID", "customerId", "CustomerId", "customerid"}
    assert {t.labels[3] for t in train} == {"Customer ID"}
    assert all(t.labels[2] == f"Date of Birth {t.table.rows[0][2]}" for t in train)


def test_rtdg_draws_from_the_lookup_half_the_time_and_else_from_the_candidates(make):
    train, _, report = make("rtdg")
    assert shares(train, 0) == pytest.approx({"xfer": 0.5, "tsf": 0.25, "tnsfr": 0.25}, abs=0.08)
    assert shares(train, 1) == pytest.approx({"ldg": 0.5, "ledg": 0.5}, abs=0.08)
    assert report.methods["rule_for_want_of_candidates"] == 3 * 400 + 3


def test_non_subsequence_takes_only_tables_with_an_entry(make):
    train, test, _ = make("non_subsequence")
    assert shares(train, 0)["xfer"] == pytest.approx(0.8, abs=0.08)
    assert {labelled.table.name for labelled in train + test} == {"t"}


def test_translated_columns_turn_to_pinyin_half_the_time(make):
    train, _, _ = make("pinyin", "english", translated=True)
    assert shares(train, 0)["transfer"] == pytest.approx(0.5, abs=0.08)
    assert {"zz", "zhuan_zhang", "zhuanzhang"} <= {*shares(train, 0)}
    assert {t.labels[0] for t in train} >= {"转账", "Transfer"}


def test_a_chinese_corpus_is_mixed_with_as_much_english(make):
    train, _, report = make("pinyin")
    assert report.methods == pytest.approx({"pinyin": 300, "english": 300}, abs=10)
    assert all("".join([t.table.name, *t.table.names]).isascii() for t in train)
    assert any(t.labels[-1] == "用户ID主键" for t in train)


def test_conventional_tables_range_from_readable_to_usual_short_forms(make):
    names = {" ".join(words(name)) for labelled in make("conventional")[1] for name in labelled.table.names}
    assert {"customer id", "cust id"} <= names
    assert any(name.startswith("dob") for name in names)


def test_conventional_training_does_not_dwell_on_one_label(make):
    labels = Counter(label for labelled in make("conventional")[0] for label in labelled.labels if label)
    assert max(labels.values()) == MOST_REPEATS


def test_a_source_can_be_thinned():
    tables = [("big", Table.from_rows("", [f"name {i}"])) for i in range(300)] + [("small", Table("t", ()))]
    kept = list(sample_sources(tables, {"small": 1, "*": 0.5}))
    assert len(kept) == pytest.approx(150, abs=30)
    assert kept[-1].name == "t"


def test_a_missing_input_is_named(tmp_path):
    with pytest.raises(NameguessError, match="needs the lookup"):
        build_dataset("rtdg", tmp_path, tmp_path, DatasetSettings())
    with pytest.raises(NameguessError, match=r"tables\.parquet: cannot read"):
        build_dataset("rule", tmp_path, tmp_path, DatasetSettings())
