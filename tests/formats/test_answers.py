from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.errors import NameguessError
from nameguess.formats.answers import AnswersFile
from nameguess.formats.glossary import Entry, read_glossary

KEY = Entry("sk", "Surrogate Key", by="ana")


def test_each_answer_is_one_row_that_says_who_gave_it(tmp_path):
    entries = [
        KEY,
        Entry("st", "State", "shoes", rejected=True, by="bo"),
        Entry("nm", "Name", by="model:m", confidence=0.9),
    ]
    for entry in entries:
        AnswersFile(tmp_path / "a.csv").change([entry])
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "column,label,table,by,verdict,confidence",
        "sk,Surrogate Key,,ana,,",
        "st,State,shoes,bo,rejected,",
        "nm,Name,,model:m,,0.9",
    ]
    assert read_glossary(tmp_path / "a.csv") == entries
    AnswersFile(tmp_path / "a.csv").change(remove=entries[1:2])
    assert read_glossary(tmp_path / "a.csv") == entries[::2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_team_s_file_keeps_its_rows_and_its_style(tmp_path, encoding):
    path = tmp_path / "terms.csv"
    path.write_bytes("Our terms\r\nLabel;Column;Owner\r\nGröße;gr;Zoë Müller\r\n\r\n;todo;\r\n".encode(encoding))
    AnswersFile(path).change([KEY])
    assert path.read_bytes().decode(encoding) == (
        "Our terms\r\nLabel;Column;Owner;by\r\nGröße;gr;Zoë Müller;\r\n\r\n;todo;;\r\nSurrogate Key;sk;;ana\r\n"
    )


def test_writers_at_once_lose_nothing(tmp_path):
    def write(writer):
        file = AnswersFile(tmp_path / "a.csv")
        for n in range(15):
            file.change([Entry(f"c{writer}_{n}", "Label")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len(set(read_glossary(tmp_path / "a.csv"))) == 60


@pytest.mark.parametrize("data", [b"id,name\n1,x\n", b"column,label,suggested\n", b"PK\3\4"])
def test_another_kind_of_file_is_not_written_to(tmp_path, data):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(NameguessError, match=r"a\.csv: answers are saved in a CSV file"):
        AnswersFile(tmp_path / "a.csv")


_TEXT = st.text("a=+@'\";,|\n 名é", min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.builds(Entry, _TEXT, _TEXT, _TEXT, rejected=st.booleans(), by=_TEXT), min_size=1, max_size=4))
def test_any_text_comes_back(tmp_path_factory, entries):
    path = tmp_path_factory.mktemp("any") / "a.csv"
    for entry in entries:
        AnswersFile(path).change([entry])
    assert read_glossary(path) == entries
