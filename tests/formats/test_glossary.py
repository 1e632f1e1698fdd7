import pytest

from nameguess.errors import NameguessError
from nameguess.formats.glossary import Entry, read_glossary


@pytest.mark.parametrize(
    "saved",
    [
        b'column,label,table\nBAL,Balance\nst,"Size, net",shoes\ntodo,,\n',
        "Our terms\r\n\r\nTable;Label ;COLUMN;Owner\r\n;Balance; BAL;Zoë\r\nshoes;Size, net;st;\r\n".encode("utf-16"),
    ],
)
def test_a_plain_glossary(tmp_path, saved):
    (tmp_path / "terms.csv").write_bytes(saved)
    assert read_glossary(tmp_path / "terms.csv") == [Entry("BAL", "Balance"), Entry("st", "Size, net", "shoes")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("BAL,Balance\n", "must have the fields column and label"),
        ("column,label\nst,Size, net\n", "row 2 has more cells"),
        ('column,label\na,b\nst,"Size\nBAL,Balance\n', "line 3: a quote"),
        ("", "empty"),
    ],
)
def test_a_bad_glossary_is_refused_whole(tmp_path, text, cause):
    (tmp_path / "terms.csv").write_text(text)
    with pytest.raises(NameguessError, match=rf"terms\.csv: .*{cause}"):
        read_glossary(tmp_path / "terms.csv")
