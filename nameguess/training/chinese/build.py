"""Build the `chinese` part of a model folder."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import exp, log
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from pypinyin import lazy_pinyin

from nameguess.evaluation.labelled import LabelledTable
from nameguess.lexicon.chinese.letters import LETTERS
from nameguess.lexicon.chinese.lexicon import CHARACTERS
from nameguess.lexicon.chinese.script import has_chinese, name_in_comment
from nameguess.lexicon.chinese.segmentation import segment
from nameguess.lexicon.lexicon import ARRAYS, WORDS
from nameguess.lexicon.ngrams import NUMBER, UNKNOWN
from nameguess.rules.lookups import acronyms
from nameguess.schema.table import Table
from nameguess.training.chinese.background import compounds
from nameguess.training.chinese.headers import Corpus, chinese_names, name_weights, with_additions
from nameguess.training.chinese.letters import english_styles, letter_odds, pinyin_styles
from nameguess.training.chinese.memory import index_terms
from nameguess.training.chinese.vocabulary import cutting_scores, general_words, pronunciations, word_counts
from nameguess.training.lexicon.ngrams import Name, estimate_ngrams
from nameguess.training.written import written_tables

COMPOUND_WEIGHT = 0.1
"""What a compound from the background counts for, beside a header."""
TITLE_WEIGHT = 0.3
LATIN_WEIGHT = 2.5
"""A Latin word with this much weight in Chinese headers, like ID or URL, is a word of the lexicon."""


def build_chinese_lexicon(
    corpus: Iterable[tuple[str, Table]],
    target: Path,
    labelled: Iterable[LabelledTable] = (),
    background: Iterable[str] = (),
) -> None:
    """Learn from `corpus`, whose tables come with their source's name, and from `background`, which is any text.

    The English tables of `corpus` and `labelled` show what is not PinYin. The model-written tables are always added.
    """
    labelled = list(labelled)
    write_lexicon(with_additions(corpus, labelled), target, labelled, background)


def write_lexicon(corpus: Corpus, target: Path, labelled: Sequence[LabelledTable], background: Iterable[str]) -> None:
    """From these tables and no others."""
    tables = [(source, name_in_comment(table.name), names) for source, table in corpus if (names := chinese_names(table))]
    texts = name_weights((source, names) for source, _, names in tables)
    for title, weight in name_weights((source, [title]) for source, title, _ in tables if title).items():
        texts[title] += TITLE_WEIGHT * weight
    general = general_words()
    cutting = cutting_scores(texts, general)
    cut = {text: segment(text, cutting) for text in texts}
    counts = word_counts([(cut[text], weight) for text, weight in texts.items()])

    headers: dict[Name, float] = defaultdict(float)
    for text, weight in texts.items():
        headers[tuple(_token(word, counts) for word in cut[text])] += weight
    names, found = dict(headers), compounds(background, cutting, counts)
    for compound, count in found.items():
        if count > 1 and len(compound) > 1:
            names[compound] = names.get(compound, 0.0) + COMPOUND_WEIGHT * (1 + log(count))
    frequencies = _frequencies(general, word_counts(list(found.items())), names)

    tokens, arrays = estimate_ngrams(names, frequencies)
    syllables, spelling = pronunciations(tokens, arrays["unigrams"])
    memory = index_terms(([cut[text] for text in (title, *rest) if text] for _, title, rest in tables), {cut[t]: w for t, w in texts.items()})
    arrays["cutting"] = np.array([cutting.get(token, -20.0) for token in tokens], np.float16)
    characters, character_arrays = estimate_ngrams(_by_character(names), {t: f for t, f in frequencies.items() if len(t) == 1 or t.isascii()})

    target.mkdir(parents=True, exist_ok=True)
    described = {"tokens": tokens, "characters": characters, "syllables": syllables}
    (target / WORDS).write_bytes(gzip.compress(json.dumps(described, ensure_ascii=False).encode(), mtime=0))
    np.save(target / LETTERS, _letters(headers, corpus, labelled), allow_pickle=False)
    np.savez_compressed(target / CHARACTERS, allow_pickle=False, **character_arrays)
    np.savez_compressed(target / ARRAYS, allow_pickle=False, **arrays, **spelling, **memory)


def _token(word: str, counts: Mapping[str, float]) -> str:
    return NUMBER if word.isdigit() else UNKNOWN if word.isascii() and counts[word] < LATIN_WEIGHT else word


def _frequencies(general: Mapping[str, float], background: Mapping[str, float], names: Iterable[Name]) -> dict[str, float]:
    """Every word and every character, with its frequency outside headers."""
    total = sum(background.values())
    words = dict.fromkeys([*general, *(word for name in names for word in name if word not in (NUMBER, UNKNOWN))])
    frequencies = {word: 1e-8 + general.get(word, 0.0) / 2 + background.get(word, 0.0) / (total + 1) for word in words}
    return {character: 1e-8 for word in words if not word.isascii() for character in word} | frequencies


def _by_character(names: Mapping[Name, float]) -> dict[Name, float]:
    return {tuple(c for word in name for c in ((word,) if word.isascii() else word)): w for name, w in names.items()}


def _letters(headers: Mapping[Name, float], corpus: Corpus, labelled: Sequence[LabelledTable]) -> NDArray[np.int8]:
    random, syllables = Random(0), cache(lazy_pinyin)
    pinyin: dict[str, float] = defaultdict(float)
    for name, weight in headers.items():
        parts = [(s, word.isascii()) for word in name if word.isalpha() for s in syllables(word)]
        for form, share in pinyin_styles([s for s, _ in parts], [latin for _, latin in parts], random).items():
            pinyin[form] += share * weight
    tables = [*(table for _, table in corpus), *written_tables()]
    english = english_styles(dict.fromkeys(name for table in tables for name in table.names if name.isascii()), random)
    real = (n for t in labelled if not has_chinese("".join(filter(None, t.labels))) for n in t.table.names)
    for name in dict.fromkeys([*real, *acronyms()]):
        english[name] = english.get(name, 0.0) + 2.0
    return letter_odds(pinyin, english)
