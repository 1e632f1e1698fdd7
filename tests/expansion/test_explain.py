import pytest
from click.testing import CliRunner

import nameguess
from nameguess.cli import main


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("CUSTBAL", [("cust", "customer", "usual short form"), ("bal", "balance", "usual short form")]),
        ("no_units", [("no", "number", "usual short form"), ("", "of", "left out"), ("units", "units", "as written")]),
    ],
)
def test_letters_are_matched_with_words(name, steps):
    assert nameguess.explain(name, engine="lexicon").steps == steps


def test_pinyin_is_explained_too():
    steps = nameguess.explain("ksrq", engine="lexicon", language="zh").steps
    assert steps == [("ks", "开始", "shortened"), ("rq", "日期", "shortened")]


def test_the_command_shows_a_glossary_s_label_and_the_runners_up(tmp_path):
    (tmp_path / "terms.csv").write_text("column,label\nBAL,Ballast\n")
    options = ["--engine", "lexicon", "--glossary", str(tmp_path / "terms.csv")]
    assert (
        "BAL → Ballast (confidence 1.00, from glossary)"
        in CliRunner().invoke(main, ["explain", "BAL", *options]).output
    )
    assert "Runners-up:\n  " in CliRunner().invoke(main, ["explain", "st_cd", *options]).output


@pytest.mark.parametrize("engine", ["lexicon", "local"])
def test_the_reasons_are_those_of_the_decision(engine):
    found = nameguess.explain("st_cd", table="addresses", beside=["city", "zip"], values=["WA"], engine=engine)
    assert found.rival == found.expansion.alternatives[0]
    assert sum(reason.lead for reason in found.reasons) > 0
    assert all(reason.value != reason.rival_value or abs(reason.lead) < 0.1 for reason in found.reasons)


def test_the_command_names_what_tipped_it():
    output = CliRunner().invoke(main, ["explain", "LONG", "--value", "-122.41942"]).output
    assert output.startswith("LONG → Longitude") and "in log-odds:" in output and "values." in output


def test_the_command_is_told_how_to_read_a_glossary(tmp_path):
    (tmp_path / "terms.csv").write_text("a,b,c\nBAL,Balance,Ballast\n")
    options = ["--glossary", str(tmp_path / "terms.csv"), "--glossary-fields", "column=a,label=c"]
    assert "BAL → Ballast" in CliRunner().invoke(main, ["explain", "BAL", *options]).output
