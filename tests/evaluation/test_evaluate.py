import csv
import json

import pytest
from click.testing import CliRunner

import nameguess
from nameguess.cli import main
from nameguess.evaluation.calibration import accuracy_by_coverage, calibration_error
from nameguess.evaluation.labelled import read_labelled
from nameguess.evaluation.metrics import exact_match, f1

TABLE = {
    "table": "orders",
    "columns": ["cust_nm", "ord_dt", "cust_id", "=amt", "note"],
    "labels": ["customer name", "order dates", "customer identifier", "zebra amount", None],
}


@pytest.fixture
def labelled(tmp_path):
    path = tmp_path / "orders.jsonl"
    path.write_text(json.dumps(TABLE) + "\n")
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["evaluate", "--engine", "lexicon", *map(str, arguments)])


@pytest.mark.parametrize(
    ("guess", "label", "same", "overlap"),
    [
        ("The Order Dates", "order date", True, 1),
        ("sign-up", "Sign Up", True, 1),
        ("customer name", "customer number", False, 0.5),
        ("开始日期", "开始时间", False, 0.5),
        ("", "name", False, 0),
    ],
)
def test_metrics(guess, label, same, overlap):
    assert (exact_match(guess, label), f1(guess, label)) == (same, overlap)


def test_calibration_and_coverage():
    answers = [(0.95, True), (0.95, False), (0.25, False), (0.99, True)]
    assert calibration_error(answers) == pytest.approx((3 * (2.89 / 3 - 2 / 3) + 0.25) / 4)
    assert accuracy_by_coverage(answers) == [1, 1, 2 / 3, 0.5]


def test_only_labelled_columns_count_and_strictness_is_about_id(labelled):
    lenient, strict = (nameguess.evaluate(labelled, engine="lexicon", strict=s).scores for s in (False, True))
    assert (lenient.columns, lenient.em, strict.em) == (4, 75, 50)


def test_the_benchmark_s_own_format(tmp_path):
    prompt = "column names: cust_nm, amt <SEP> row 1: Ada, 3.5 <SEP> row 2: Ben, 4"
    items = [
        {"table_id": "t", "table_prompt": prompt, "technical_name": name, "gt_label": label, "difficulty": "easy"}
        for name, label in [("cust_nm", "Customer Name"), ("amt", "Amount")]
    ]
    (path := tmp_path / "eval_town.json").write_text(json.dumps(items))
    assert read_labelled(path)[0].table.rows == [("Ada", "3.5"), ("Ben", "4")]
    assert json.loads(run(path, "--json").output)["em"] == 100


def test_a_json_list_of_tables_is_the_same_set(labelled, tmp_path):
    (path := tmp_path / "orders.json").write_text(json.dumps([TABLE], indent=2))
    assert read_labelled(path) == read_labelled(labelled)


def test_errors_and_plot(labelled, tmp_path):
    result = run(labelled, "--errors", tmp_path / "errors.csv", "--plot", tmp_path / "plot.png")
    assert result.exit_code == 0
    assert "75.0" in result.output
    (error,) = csv.DictReader((tmp_path / "errors.csv").read_text("utf-8-sig").splitlines())
    assert (error["column"], error["right"]) == ("'=amt", "zebra amount")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_an_input_is_never_overwritten(labelled):
    before = labelled.read_bytes()
    assert "it is an input" in run(labelled, "--errors", labelled).output
    assert labelled.read_bytes() == before


@pytest.mark.parametrize("text", ["", "{", "[1]", "3", '{"columns": ["a"]}', '{"columns": ["a"], "labels": []}'])
def test_a_bad_set_is_one_line(tmp_path, text):
    (tmp_path / "bad.jsonl").write_text(text)
    result = run(tmp_path / "bad.jsonl")
    assert result.exit_code == 1
    assert result.output.startswith(f"Error: {tmp_path / 'bad.jsonl'}: ")
    assert result.output.count("\n") == 1


def test_a_glossary_and_the_other_half_s_labels_teach(tmp_path):
    tables = [
        {"columns": [f"krk_{short}"], "labels": [f"kraken {word}"]} for short, word in [("nm", "name"), ("cd", "code")]
    ]
    (path := tmp_path / "city.jsonl").write_text("\n".join(map(json.dumps, tables)))
    runs = [{}, {"half_known": True}, {"glossary": {"krk": "Kraken"}}]
    scores = [nameguess.evaluate(path, **options).scores for options in runs]
    assert [(each.columns, each.em) for each in scores] == [(2, 0), (1, 100), (2, 100)]


def test_the_worth_of_each_group_of_features():
    output = CliRunner().invoke(main, ["evaluate", "examples/labelled.jsonl", "--features"]).output.lower()
    worth = dict(zip(*(line.split() for line in output.splitlines()), strict=True))
    assert float(worth["meaning"]) > 1 > abs(float(worth["glossary"]))
