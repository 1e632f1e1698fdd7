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
_ROMAN = frozenset(["ii", "iii", "iv", "vi", "vii", "viii", "ix"])
_BLANKS = re.compile(r"[\s_\x00-\x1f]+")


def render(name: str, steps: Sequence[Step], spellings: Mapping[str, str]) -> str:
    """The label for `name`, keeping its punctuation where that means something. Unexplained names stay as they are."""
    if all(kind == Kind.UNKNOWN or link.letters.isdigit() for link, kind in steps):
        return name
    gaps, written, ending = _layout(name)
    parts, at, before, spaced = [], 0, None, " " in name.strip()
    for number, (link, kind) in enumerate(steps, 1):
        letters, phrase = link
        if phrase:
            parts.append(_separator(gaps.get(at, "") if letters else "", before, link, spaced) if before else "")
            piece = written.get(at, "")
            if phrase == piece.lower() and kind not in (Kind.INTACT, Kind.CLIPPED) and phrase not in spellings:
                parts.append(_left_alone(piece, kind, shouting=name.isupper()))
            else:
                words = phrase.split()
                inner = ((before or i > 0) and (number < len(steps) or i < len(words) - 1) for i in range(len(words)))
                parts += [" ".join(spellings.get(w) or _cased(w, bool(i)) for w, i in zip(words, inner, strict=True))]
            before = link
        at += len(letters)
    label = (gaps[0].strip("_.- ") if steps[0][0].phrase else "") + "".join(parts)
    return " ".join((label + ending * (label.count("(") >= ending.count(")"))).split())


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


@lru_cache(maxsize=2**14)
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
