"""What speaks for each Chinese candidate by itself: its words, its spelling, its column's values and the glossary."""

from functools import cache
from math import exp, log, log1p

import numpy as np

from nameguess.expansion.candidates import Candidates
from nameguess.expansion.chinese.teaching import ChineseTeaching
from nameguess.expansion.chinese.values import called_for
from nameguess.expansion.evidence import Features
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.memory import NAME
from nameguess.lexicon.ngrams import END, START
from nameguess.lexicon.reading import Kind

Words = tuple[str, ...]


def own_evidence(c: Candidates, names: list[Words], lexicon: ChineseLexicon, teaching: ChineseTeaching) -> Features:
    """`names` holds the words of each path."""
    texts = ["".join(name) for name in names]
    known = lexicon.memory.weights[lexicon.memory.rows((NAME, text) for text in texts)]
    cues = [called_for(column.column, lexicon) for column in c.columns]
    called = [sum(cue in text for cue in cues[i]) for text, i in zip(texts, c.column_of_path.tolist(), strict=True)]
    return {
        "lattice": np.array([path.score for path in c.paths]),
        "characters": np.array([*map(cache(lexicon.character_score), names)]),
        "known name": (known > 0).astype(float),
        "common name": np.log1p(known),
        "values": np.sqrt(called),
        **_spelling(c),
        **_taught(c, names, lexicon, teaching),
    }


def _spelling(c: Candidates) -> Features:
    first, kind = c.place_in_reading == 0, c.by_reading(lambda r: int(r.kind))
    channel, chinese = c.by_reading(lambda r: r.channel) * first, c.by_word(lambda w: not w.isascii())
    length = c.by_word(len) * chinese
    in_full = c.by_reading(lambda r: len(r.short) > len("".join(r.words))) & chinese
    whole, initials = c.per_path(length * in_full), c.per_path(length * ~in_full)
    return {
        "words": c.per_path(chinese),
        "lone characters": c.per_path(length == 1),
        "initials": initials,
        "whole syllables": whole,
        "mixed": np.minimum(whole, initials).clip(max=1),
        "spelling": c.per_path(channel * (kind == Kind.SHORTENED)),
        "latin": c.per_path(c.by_word(lambda w: w.isascii() and w.isalpha()) & (kind == Kind.INTACT)),
        "english": c.per_path(kind == Kind.RARE),
        "unknown": c.per_path(kind == Kind.UNKNOWN),
        "nearby": c.per_path(channel * (kind == Kind.NEARBY)),
        "taught": c.per_path(channel * (kind == Kind.TAUGHT)),
        "synonyms": c.per_path(first & (kind == Kind.LISTED)),
        "synonym strength": c.per_path(channel * (kind == Kind.LISTED)),
    }


def _taught(c: Candidates, names: list[Words], lexicon: ChineseLexicon, teaching: ChineseTeaching) -> Features:
    ngrams = lexicon.ngrams

    @cache
    def gain(second_last: str, last: str, word: str) -> float:
        return teaching.gain(last, word, exp(ngrams.log_probability(*map(ngrams.token, (second_last, last, word)))))

    rows = np.zeros((len(names), 4))
    letters = ["".join(column.pieces) for column in c.columns]
    for i, (name, column) in enumerate(zip(names, c.column_of_path.tolist(), strict=True)) if teaching.words else ():
        count = teaching.labels[letters[column]]["".join(name)] if letters[column] in teaching.labels else 0
        lessons = ((r, teaching.lessons[r.short][r.words]) for r in c.paths[i].readings if r.short in teaching.lessons)
        rows[i] = (
            count > 0,
            log(count or 1),
            sum(map(gain, (START, START, *name), (START, *name), (*name, END))),
            sum(log1p(seen) * len("".join(r.words)) for r, seen in lessons) / 2,
        )
    return dict(zip(("taught name", "often taught", "taught words", "taught letters"), rows.T, strict=True))
