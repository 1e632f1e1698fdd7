"""Write words as a label that reads well: "Customer ID", "Number of Units", "Price (USD)"."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from nameguess.english.alignment import SMALL_WORDS
from nameguess.ranking.language import Step
from nameguess.ranking.readings import Kind, Link
from nameguess.rules.lookups import acronyms
from nameguess.rules.splitting import pieces

_PLURAL_ACRONYMS = frozenset(["ids", "urls", "skus", "apis", "kpis", "faqs", "pdfs"])
_WORDS = frozenset([Kind.INTACT, Kind.CLIPPED])
_ROMAN = frozenset(["ii", "iii", "iv", "vi", "vii", "viii", "ix"])
_BLANKS = re.compile(r"[\s_\x00-\x1f]+")


def render(name: str, steps: Sequence[Step], spellings: Mapping[str, str]) -> str:
    """The label for `name`, keeping its punctuation where that means something. Unexplained names stay as they are."""
    if all(kind == Kind.UNKNOWN or link.letters.isdigit() for link, kind in steps):
        return name
    gaps, written, ending = _layout(name)
    label, at, before, last = gaps[0].strip("_.- ") if steps[0][0].phrase else "", 0, None, len(steps) - 1
    for number, (link, kind) in enumerate(steps):
        letters, phrase = link
        if phrase:
            label += (
                _separator(gaps.get(at, "") if letters else "", before, link, " " in name.strip()) if before else ""
            )
            piece = written.get(at, "")
            if phrase == letters and phrase not in spellings and kind not in _WORDS:
                as_written = piece if piece.lower() == letters else letters.upper() if name.isupper() else letters
                label += _left_alone(as_written, kind, shouting=name.isupper())
            else:
                text = _cased_phrase(phrase, before is None, number == last)
                label += " ".join(spellings.get(word.lower(), word) for word in text.split()) if spellings else text
            before = link
        at += len(letters)
    return " ".join((label + ending * (label.count("(") >= ending.count(")"))).split())


@lru_cache(maxsize=2**15)
def _cased_phrase(phrase: str, opens: bool, closes: bool) -> str:
    words = phrase.split()
    return " ".join(_cased(word, opens <= i < len(words) - closes) for i, word in enumerate(words))


@lru_cache(maxsize=8)
def _layout(name: str) -> tuple[dict[int, str], dict[int, str], str]:
    """By the number of letters before it: what stands before each piece, and the piece. Then what ends the name."""
    text, at = unicodedata.normalize("NFC", name), 0
    gaps, written, letters = {}, {}, 0
    for piece in pieces(name):
        start = text.index(piece, at)
        gaps[letters], written[letters], at = text[at:start], piece, start + len(piece)
        letters += len(piece.lower())
    return gaps, written, _BLANKS.sub(" ", text[at:]).rstrip(".: ")


def polish(label: str) -> str:
    """The same letter case for a label that a language model wrote. Words in mixed case are left alone."""
    words = label.split()
    return " ".join(
        _cased(word.lower(), 0 < i < len(words) - 1) if word.isascii() and (word.islower() or word.istitle()) else word
        for i, word in enumerate(words)
    )


def _separator(gap: str, before: Link, link: Link, spaced: bool) -> str:
    """Underscores, dots and, in names without spaces, hyphens only separate. Between numbers, dots and hyphens stay."""
    if not gap or gap == "_":
        code = not gap and len(before.phrase.split()[-1]) == 1 and before.letters.isalpha() and link.letters.isdigit()
        return "" if code else " "
    if before.letters.isdigit() and link.letters.isdigit():
        return _BLANKS.sub(" ", gap)
    gap = _BLANKS.sub(" ", gap.replace(".", " ") if spaced else re.sub("[.-]", " ", gap))
    return gap + " " if gap.endswith(("'s", "’s", ",", ")", "]")) else " " + gap if gap[0] in "([" else gap


def _cased(word: str, inner: bool) -> str:
    if word in SMALL_WORDS and word != "a":
        return word if inner else word.capitalize()
    if word in _PLURAL_ACRONYMS:
        return word[:-1].upper() + "s"
    if word in acronyms() and acronyms()[word].kept:
        return acronyms()[word].spelling
    return word.upper() if word in _ROMAN else word.capitalize()


def _left_alone(piece: str, kind: int, shouting: bool) -> str:
    word = piece.lower()
    if word in acronyms():
        return acronyms()[word].spelling
    if kind == Kind.UNIT or (kind == Kind.UNKNOWN and (len(word) <= 3 or not re.search("[aeiouy]", word))):
        return piece.upper()
    return piece.capitalize() if piece.islower() or (shouting and kind != Kind.UNKNOWN) else piece
