import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.rules.splitting import pieces, words


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CUST_ACCT_BAL", ["CUST", "ACCT", "BAL"]),
        ("custID_2nd#", ["cust", "ID", "2nd", "#"]),
        ("HTTPStatus", ["HTTP", "Status"]),
        ("userIDs", ["user", "IDs"]),
        ("addr2line", ["addr", "2", "line"]),
        ("Driver's Name", ["Driver", "Name"]),
        ("größeKunde", ["größe", "Kunde"]),
        ("ชื่อ_ลูกค้า", ["ชื่อ", "ลูกค้า"]),
        (" _-. ", []),
    ],
)
def test_pieces(name, expected):
    assert pieces(name) == expected


@settings(derandomize=True, max_examples=300)
@given(st.text(max_size=40))
def test_pieces_are_the_name_s_own_text_in_order(name):
    rest = unicodedata.normalize("NFC", name)
    for piece in pieces(name):
        assert piece and piece in rest
        rest = rest[rest.index(piece) + len(piece) :]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.text("abcdefg", min_size=2, max_size=6), min_size=1, max_size=5))
def test_every_style_gives_the_same_words(parts):
    styles = ["_".join(parts), " ".join(parts).upper(), "".join(map(str.capitalize, parts)), ".".join(parts)]
    assert all(words(name) == parts for name in styles)
