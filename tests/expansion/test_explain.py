import pytest
from click.testing import CliRunner

import nameguess
from nameguess.cli import main


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("CUSTBAL", [("cust", "customer", "shortened"), ("bal", "balance", "shortened")]),
        ("no_units", [("no", "number", "convention"), ("", "of", "left out"), ("units", "units", "as written")]),
    ],
)
def test_letters_are_matched_with_words(name, steps):
    assert nameguess.explain(name, engine="lexicon").steps == steps


def test_pinyin_is_explained_too():
    steps = nameguess.explain("ksrq", engine="lexicon", language="zh").steps
    assert steps == [("ks", "开始", "PinYin"), ("rq", "日期", "PinYin")]


def test_the_command_shows_a_glossary_s_label_and_the_runners_up(tmp_path):
    (tmp_path / "terms.csv").write_text("column,label\nBAL,Ballast\n")
    options = ["--engine", "lexicon", "--glossary", str(tmp_path / "terms.csv")]
    assert (
        "BAL → Ballast (confidence 1.00, from glossary)"
        in CliRunner().invoke(main, ["explain", "BAL", *options]).output
    )
    assert "Runners-up:\n  " in CliRunner().invoke(main, ["explain", "st_cd", *options]).output
