"""What a candidate says by itself: which kinds of reading it is made of, and how they fit the name's pieces."""

from typing import NamedTuple

import numpy as np

from nameguess.expansion.candidates import Candidates, Features
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import SYMBOLS


class Traits(NamedTuple):
    """Of one reading. A path has the sum of its readings' traits."""

    letters: int
    spelled: bool
    """It has letters in the name."""
    shortening: float
    rarity: float
    commonness: float
    """Of a word that was shortened: people shorten the words that they write often."""
    changes: bool
    guesses: bool
    """A change that is not the usual reading of a short form."""
    mysteries: bool
    """Letters left alone that no lookup knows."""
    usual: bool
    unusual: bool
    """Another reading of letters that have a usual one."""
    initials: bool
    lone_letters: bool
    words_changed: bool
    listed_phrases: bool
    nearby_phrases: bool
    short_acronyms: bool
    long_acronyms: int
    """The words past the third: a label that long is seldom wanted."""
    omitted_of: bool


def shape(c: Candidates, lexicon: Lexicon) -> Features:
    first = c.place_in_reading == 0
    path, reading = c.path_of_word[first], c.reading_of_word[first]
    traits = np.array([_traits(r, lexicon) for r in c.readings], dtype=np.float64).reshape(-1, len(Traits._fields))
    kinds = np.array([r.kind for r in c.readings])
    by_reading = dict(zip(Traits._fields, traits.T, strict=True)) | {kind.name.lower(): kinds == kind for kind in Kind}
    sums = {name: np.bincount(path, values[reading], len(c.paths)) for name, values in by_reading.items()}

    letters, spelled = sums.pop("letters"), sums.pop("spelled")
    pieces = np.array([len(column.pieces) for column in c.columns])[c.column_of_path]
    joins, lattice = (spelled - pieces).clip(min=0), np.array([p.score for p in c.paths])
    return {name.replace("_", " "): values.astype(np.float64) for name, values in sums.items()} | {
        "lattice": lattice,
        "fit": lattice / (letters + 4),
        "tiny name changed": sums["changes"] * (letters <= 2),
        "joins": joins,
        "merges": (pieces - spelled).clip(min=0),
        "joins despite separators": joins * (pieces > 1),
        "unchanged": (sums["changes"] + sums["unknown"] + joins == 0).astype(np.float64),
    }


def _traits(reading: Reading, lexicon: Lexicon) -> Traits:
    short, kind, size = reading.short, reading.kind, len(reading.short)
    changed = reading.words != (short,) and short not in SYMBOLS  # which also holds the empty string
    expected, is_word = _usual_reading(short), size > 2 and short in lexicon.ngrams.unigrams
    usual = expected == " ".join(reading.words) or (kind == Kind.TAUGHT and size > 2)
    other = bool(expected) and not usual and kind not in (Kind.TAUGHT, Kind.CLIPPED, Kind.ACRONYM)
    return Traits(
        letters=size,
        spelled=size > 0,
        shortening=reading.channel * (kind in (Kind.SHORTENED, Kind.LISTED)),
        rarity=reading.channel * (kind in (Kind.RARE, Kind.FOREIGN)),
        commonness=(reading.unigram + 8) * (kind in (Kind.SHORTENED, Kind.LISTED) and len(reading.words) == 1),
        changes=changed,
        guesses=kind == Kind.OMITTED or (changed and (is_word or not usual)),
        mysteries=kind == Kind.UNKNOWN and not expected,
        usual=usual and changed,
        unusual=other and changed,
        initials=changed and size == 1,
        lone_letters=not changed and size == 1 and short.isalpha(),
        words_changed=changed and is_word,
        listed_phrases=kind == Kind.LISTED and len(reading.words) > 1,
        nearby_phrases=kind == Kind.NEARBY and len(reading.words) > 1,
        short_acronyms=kind == Kind.ACRONYM and size < 3,
        long_acronyms=max(len(reading.words) - 3, 0) * (kind == Kind.ACRONYM),
        omitted_of=kind == Kind.OMITTED and reading.words == ("of",),
    )


def _usual_reading(short: str) -> str:
    """What the lookups take the letters for, out of context."""
    if len(short) < 2:
        return ""
    if short in abbreviations():
        first = abbreviations()[short][0]
        return short if short in acronyms() and acronyms()[short].kept and " " in first else first
    acronym = acronyms().get(short)
    return "" if acronym is None else short if acronym.kept else acronym.expansion
