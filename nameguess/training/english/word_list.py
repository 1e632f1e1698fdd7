"""Which strings are words. Headers and general text are both full of abbreviations, so counts alone cannot say."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from math import log

import simplemma
import wordfreq

from nameguess.ranking.readings import Kind
from nameguess.rules.lookups import abbreviations, acronyms

LANGUAGES = ["es", "fr", "de", "pt", "it", "nl", "sv", "da", "pl", "tr", "id"]
"""Those that are often written in ASCII letters, and so could be taken for abbreviated English."""

RAREST = 1e-7

_BRITISH = [("our", "or"), ("is(?=[eai])", "iz"), ("ys(?=e)", "yz"), ("re(?=s?$)", "er"), ("ence", "ense")]
_BRITISH += [("mme(?=s?$)", "m"), ("ll(?=ed|ing|er)", "l"), ("ae", "e"), ("ogue", "og")]


@dataclass(frozen=True)
class WordList:
    words: dict[str, float]
    """What a short form may be expanded to, with its frequency in general English."""
    kept: dict[str, tuple[Kind, float]]
    """What is only ever left as it is, with its log-frequency."""
    foreign_fillers: list[str]
    short_forms: dict[str, float]
    """Abbreviations and acronyms, with their frequency in general English."""


def build_word_list(in_headers: Counter[str], trusted: set[str]) -> WordList:
    """`in_headers` counts the distinct headers with each string; `trusted` strings are known to be words."""
    english = {word: f for word, f in wordfreq.get_frequency_dict("en").items() if _plain(word)}
    listed = {word for readings in abbreviations().values() for reading in readings for word in reading.split()}
    listed |= {word for acronym in acronyms().values() for word in acronym.expansion.split()}
    trusted = {word for word in trusted | listed if _plain(word) and word not in _short_forms()}
    trusted |= {form for form, acronym in acronyms().items() if acronym.kept and form.isalnum() and form[0].isalpha()}
    candidates = {word for word, f in english.items() if f >= RAREST} | set(filter(_plain, in_headers))
    words = trusted | {word for word in candidates if _is_word(word, english.get(word, 0.0), in_headers[word])}
    words -= {word for word in words - trusted if words & {re.sub(a, b, word) for a, b in _BRITISH} - {word}}
    words |= set("abcdefghijklmnopqrstuvwxyz")

    kept = {
        word: (Kind.RARE, log(f))
        for word, f in english.items()
        if word not in words
        and word not in _short_forms()
        and len(word) >= 3
        and f >= (2e-8 if len(word) > 5 else 2e-7)
    }
    for language in LANGUAGES:
        for word, f in wordfreq.get_frequency_dict(language, "small").items():
            foreign = (
                _plain(word) and len(word) >= 4 and f >= max(3e-6 if len(word) > 5 else 2e-5, 20 * english.get(word, 0))
            )
            if foreign and word not in words and word not in _short_forms():
                kept[word] = Kind.FOREIGN, max(log(f / len(LANGUAGES)), kept.get(word, (0, -99.0))[1])
    fillers = {word for language in LANGUAGES for word in wordfreq.top_n_list(language, 25) if _plain(word)}
    short_forms = {form: english.get(form, 1e-8) for form in sorted({*abbreviations(), *acronyms()})}
    return WordList({word: english.get(word, 1e-8) for word in sorted(words)}, kept, sorted(fillers), short_forms)


def _is_word(word: str, frequency: float, headers: int) -> bool:
    """The shorter a string, the more evidence it needs."""
    if word in _short_forms() or not re.search("[aeiouy]", word):
        return False
    if not simplemma.is_known(word, "en"):
        return (len(word) >= 5 and frequency >= 3e-6) or (len(word) >= 7 and headers >= 4 and frequency >= 1e-7)
    floor = {1: 1.0, 2: 3e-4, 3: 1e-5, 4: 2e-6}.get(len(word), 5e-7 if len(word) == 5 else RAREST)
    return frequency >= floor or (len(word) >= 5 and headers >= 2 and frequency >= 3e-8)


@cache
def _short_forms() -> set[str]:
    """Strings that the lookups know only as abbreviations."""
    listed = {short for short, readings in abbreviations().items() if short not in readings}
    return (
        (listed | set(acronyms()))
        - {f for f, acronym in acronyms().items() if acronym.kept}
        - set(wordfreq.top_n_list("en", 150))
    )


def _plain(word: str) -> bool:
    return word.isascii() and word.isalpha()
