import pytest

from nameguess.formats.dbt.writer import merge_descriptions
from nameguess.formats.selection import is_noise
from nameguess.formats.writers import render
from nameguess.formats.writers.output import Output
from nameguess.schema.expansion import ExpandedTable, Expansion
from nameguess.schema.table import Table


def guess(name, label, source="lexicon", position=0):
    return Expansion("users", position, name, label, 0.99, (), source)


@pytest.mark.parametrize(
    ("name", "label", "noise"),
    [
        ("first_name", "First Name", True),
        ("FirstName", "First Name", True),
        ("ADDRESS2", "Address 2", True),
        ("客户", "客户", True),
        ("first_nm", "First Name", False),
        ("kh", "客户", False),
    ],
)
def test_a_guess_that_repeats_its_name_is_noise(name, label, noise):
    assert is_noise(guess(name, label)) == noise
    assert not is_noise(guess(name, label, "review"))
    assert not is_noise(guess(name, label), min_confidence=0)


def test_noise_becomes_no_comment_or_description(tmp_path):
    columns = (guess("first_name", "First Name"), guess("last_nm", "Last Name"))
    table = Table.from_rows("users", ["first_name", "last_nm"])
    tables = [ExpandedTable(table, guess("users", "Users", position=-1), columns)]
    (yaml,) = merge_descriptions(tables, tmp_path / "schema.yml").files.values()
    for text in (yaml, render(tables, "sql", "postgres").decode()):
        assert (text.count("[guessed]"), "Last Name [guessed]" in text) == (1, True)
    notes = Output("sql", tmp_path / "comments.sql", dialect="postgres").write(tables)
    assert "Left out 1: the guess only repeats the name." in notes
