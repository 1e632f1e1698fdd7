"""Cut a name into the pieces that stand for its words."""

import re
import unicodedata

NUMBERED = re.compile(r"[A-Za-z]?(\d+)")
"""Any table may number its columns `q1`, `q2`, so such a name says nothing by itself."""
SYMBOLS = "#%&"
"""Signs that stand for a word. All other punctuation only separates."""

_ORDINAL = r"[0-9]+(?:(?:st|nd|rd|th)(?![a-z])|(?:ST|ND|RD|TH)(?![A-Za-z]))"
_POSSESSIVE = re.compile(r"(?<=[A-Za-z])['’][sS](?![a-z])")
_RUN = re.compile(rf"{_ORDINAL}|[0-9]+|[A-Za-z]+|[{SYMBOLS}]")
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def pieces(name: str) -> list[str]:
    """`custID_2nd#` gives `cust`, `ID`, `2nd` and `#`, in their own letter case. Words of other scripts stay whole."""
    name = _POSSESSIVE.sub(" ", name)
    if name.isascii():
        return [piece for run in _RUN.findall(name) for piece in (_HUMP.findall(run) if run.isalpha() else [run])]
    return [piece for word in _words(name) for piece in (pieces(word) if word.isascii() else _humps(word))]


def _words(name: str) -> list[str]:
    """Runs of letters and digits, with their combining marks (which `\\w` would cut out of Hindi or Thai)."""
    kept = (
        c if unicodedata.category(c)[0] in "LMN" else f" {c} " if c in SYMBOLS else " "
        for c in unicodedata.normalize("NFC", name)
    )
    return "".join(kept).split()


def _humps(word: str) -> list[str]:
    cuts = [i for i in range(1, len(word)) if word[i - 1].islower() and word[i].isupper()]
    return [word[start:end] for start, end in zip([0, *cuts], [*cuts, len(word)], strict=True)]


def words(label: str) -> list[str]:
    """The lower-case pieces of a readable name."""
    return [piece.lower() for piece in pieces(label)]
