"""What a person's comment says about a name. "Last name" names its column; "Primary key" only remarks on it."""

import re
from collections.abc import Sequence
from functools import cache

from nameguess.formats.comments import written_by_people
from nameguess.lexicon.chinese.script import has_chinese, name_in_comment
from nameguess.rules.lookups import abbreviations
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence

LABEL_WORDS = 6
"""A longer phrase describes its column, unless the name spells it."""

_END = re.compile(r"[.;:,]\s|\s[-–—]\s|\s*[(\[\n]|\s\d+\s*[=:]|\.$")
_CODE = re.compile(r"[_={]|://|^\d+$")
_PROSE = re.compile(
    r"^(a|an|one|in|for|from|only|always|never|not|must|should|may|can|will|see|same|e g|used|set|\w+ed by"
    r"|indicates|identifies|specifies|represents|references|refers|links|contains|stores|holds) "
    r"|\b(the|this|that|which|who|whose|what|when|where|whether|how|if|is|are|was|were|has|have|it|its|each|or null)\b"
    r"|\b(primary key|foreign key|surrogate key|pk|fk|auto ?increment\w*|auto ?generated|do not|no longer|iso \d+)\b"
    r"|^(unique (identifier|id|key)|identifier for|reference to)\b"
    r"|^(deprecated|obsolete|unused|legacy|reserved|internal( use( only)?)?|todo|tbd|fixme|n a|none|null|nullable"
    r"|optional|required|unique|pii|utc|y n|yes no|true false)$"
)


def label_in(name: str, comment: str) -> str:
    """The label that a comment gives the name, without its remarks; empty if it gives none."""
    phrase = _first_phrase(comment)
    full = words(phrase)
    if not full or _CODE.search(phrase):
        return ""
    is_term = len(full) <= LABEL_WORDS and not _PROSE.search(" ".join(full))
    return phrase if is_term or _spells("".join(words(name)), full) else ""


def lesson_in(name: str, comment: str) -> str:
    """The phrase of a comment from which the name's short forms can be learned; empty if it would mislead."""
    phrase = _first_phrase(comment)
    short, full = words(name), words(phrase)
    if label_in(name, comment):
        return "" if _departs_from_usage("".join(short), full) else phrase
    # A description teaches the short forms that it spells out. An unknown one would be given its spare words.
    news = {piece for piece in short for word in full if _is_new_reading(piece, word)}
    explained = all(piece in news or piece in _familiar() or piece.isdigit() for piece in short)
    return phrase if len(short) > 1 and news and explained else ""


def _first_phrase(comment: str) -> str:
    phrase = _END.split(comment.strip(), maxsplit=1)[0].strip() if written_by_people(comment) else ""
    return name_in_comment(comment) if has_chinese(phrase) else phrase


def _spells(letters: str, full: Sequence[str]) -> bool:
    """Whether the letters are all in the words, and each word has its initial among them."""
    initials = "".join(word[0] for word in full)
    return letters[:1] == initials[:1] and is_subsequence(initials, letters) and is_subsequence(letters, "".join(full))


def _is_new_reading(piece: str, word: str) -> bool:
    """In a sentence, "ordered" is only a form of what `ord` usually means."""
    return piece != word and _spells(piece, [word]) and not word.startswith(tuple(abbreviations().get(piece, [])[:1]))


def _departs_from_usage(short: str, full: Sequence[str]) -> bool:
    """The comment "Units on hand" is about this `qty`: it does not say what `qty` means in other names."""
    text = " ".join(full)
    usual = abbreviations().get(short, [text])
    return text.isascii() and text not in usual and not (len(full) in (1, len(short)) and _spells(short, full))


@cache
def _familiar() -> frozenset[str]:
    """Conventional short forms, and the words that they stand for."""
    return frozenset([*abbreviations(), *(word for readings in abbreviations().values() for word in readings)])
