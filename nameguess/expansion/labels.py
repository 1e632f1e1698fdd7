"""Write words as a label that reads well: "Customer ID", "Number of Units", "Price (USD)"."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.lookups import acronyms
from nameguess.rules.splitting import pieces

_SMALL = frozenset(["of", "and", "to", "or", "in", "for", "per", "on", "by", "at", "the", "with", "from", "as", "vs"])
_PLURAL_ACRONYMS = frozenset(["ids", "urls", "skus", "apis", "kpis", "faqs", "pdfs"])
_ROMAN = frozenset(["ii", "iii", "iv", "vi", "vii", "viii", "ix"])
_BLANKS = re.compile(r"[\s_\x00-\x1f]+")


def render(name: str, readings: Sequence[Reading], spellings: Mapping[str, str]) -> str:
    """The label for `name`, keeping its punctuation where that means something. Unexplained names stay as they are."""
    if all(reading.kind == Kind.UNKNOWN or reading.short.isdigit() for reading in readings):
        return name
    text, at = unicodedata.normalize("NFC", name), 0
    gaps, written, letters = {}, {}, 0
    for piece in pieces(name):
        start = text.index(piece, at)
        gaps[letters], written[letters], at = text[at:start], piece, start + len(piece)
        letters += len(piece.lower())

    parts, letters, before = [], 0, None
    for reading in readings:
        gap = gaps.pop(letters, "") if reading.short else ""
        piece = written.get(letters, "")
        parts.append(_separator(gap, before, reading, spaced=" " in text.strip()))
        if (
            reading.words == (piece.lower(),)
            and reading.kind not in (Kind.INTACT, Kind.CLIPPED)
            and piece.lower() not in spellings
        ):
            parts.append(_left_alone(piece, reading.kind, shouting=text.isupper()))
        else:
            inner = before is not None and reading is not readings[-1]
            cased = (_cased(word, inner or 0 < i < len(reading.words) - 1) for i, word in enumerate(reading.words))
            parts.append(" ".join(spellings.get(word.lower(), word) for word in cased))
        letters, before = letters + len(reading.short), reading
    return " ".join(("".join(parts) + _BLANKS.sub(" ", text[at:]).rstrip(".: ")).split())


def polish(label: str) -> str:
    """The same letter case for a label that a language model wrote. Words in mixed case are left alone."""
    words = label.split()
    return " ".join(
        _cased(word.lower(), 0 < i < len(words) - 1) if word.isascii() and (word.islower() or word.istitle()) else word
        for i, word in enumerate(words)
    )


def _separator(gap: str, before: Reading | None, reading: Reading, spaced: bool) -> str:
    """Underscores, dots and, in names without spaces, hyphens only separate. Between numbers, dots and hyphens stay."""
    if not gap or gap == "_":
        code = before and not gap and len(before.words[-1]) == 1 and before.short.isalpha() and reading.short.isdigit()
        return "" if code else " "
    if before and before.short.isdigit() and reading.short.isdigit():
        return _BLANKS.sub(" ", gap)
    gap = _BLANKS.sub(" ", gap.replace(".", " ") if spaced else re.sub("[.-]", " ", gap))
    return gap + " " if gap.endswith(("'s", "’s", ",", ")", "]")) else " " + gap if gap[0] in "([" else gap


@lru_cache(maxsize=2**14)
def _cased(word: str, inner: bool) -> str:
    if word in _SMALL:
        return word if inner else word.capitalize()
    if word in _PLURAL_ACRONYMS:
        return word[:-1].upper() + "s"
    if word in acronyms() and acronyms()[word].kept:
        return acronyms()[word].spelling
    return word.upper() if word in _ROMAN else word.capitalize()


def _left_alone(piece: str, kind: Kind, shouting: bool) -> str:
    word = piece.lower()
    if word in acronyms():
        return acronyms()[word].spelling
    if kind == Kind.UNKNOWN and (len(word) <= 3 or not re.search("[aeiouy]", word)):
        return piece.upper()
    return piece.capitalize() if piece.islower() or (shouting and kind != Kind.UNKNOWN) else piece
