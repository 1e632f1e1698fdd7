"""Build the `chinese` part of a model folder."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from pathlib import Path

import numpy as np

from nameguess.evaluation.labelled import LabelledTable
from nameguess.pinyin.letters import LETTERS
from nameguess.pinyin.lexicon import PARTS, TOKENS
from nameguess.pinyin.segmentation import Words, characters_of, segment
from nameguess.ranking.ngrams import NUMBER, UNKNOWN
from nameguess.schema.table import Table
from nameguess.training.ngrams import estimate_ngrams
from nameguess.training.pinyin.background import compounds, cut_clauses
from nameguess.training.pinyin.headers import chinese_tables, name_weights
from nameguess.training.pinyin.letters import letter_odds
from nameguess.training.pinyin.vocabulary import cutting_scores, general_words, pronunciations, word_counts

COMPOUND_WEIGHT = 0.1
"""What a compound from the background counts for, beside a header."""
LATIN_WEIGHT = 2.5
"""A Latin word with this much weight in Chinese headers, like ID or URL, is a word of the lexicon."""
RAREST = 3e-7
"""General words that are rarer than this are left out, unless the corpus uses them."""


def build_chinese_lexicon(
    corpus: Iterable[tuple[str, Table]],
    target: Path,
    labelled: Iterable[LabelledTable] = (),
    background: Iterable[str] = (),
) -> dict[str, float]:
    """Learn from `corpus`, whose tables come with their source's name, and from `background`, which is any text.

    The English tables of `corpus` and `labelled` show what is not PinYin. The model-written tables are always added.
    It returns the headers, with their weights.
    """
    corpus, labelled = list(corpus), list(labelled)
    tables = chinese_tables(corpus, labelled)
    weights, general = name_weights(tables), general_words()
    cutting = cutting_scores(weights, general)
    headers: dict[Words, float] = defaultdict(float)
    for name, weight in weights.items():
        headers[segment(name, cutting)] += weight

    names, frequencies = _sentences(headers, cut_clauses(background, cutting), general)
    tokens, words = estimate_ngrams(names, frequencies)
    syllables, spelling = pronunciations(tokens, words["unigrams"])
    words |= spelling | {"cutting": np.array([cutting.get(token, -20.0) for token in tokens], np.float16)}
    alphabet = {token: frequency for token, frequency in frequencies.items() if len(token) == 1 or token.isascii()}
    characters, by_character = estimate_ngrams({characters_of(name): w for name, w in names.items()}, alphabet)

    target.mkdir(parents=True, exist_ok=True)
    for part, arrays in zip(PARTS, (words, by_character), strict=True):
        np.savez_compressed(target / part, allow_pickle=False, **arrays)
    english = [table for _, table in corpus], [t.table for t in labelled if not t.is_chinese]
    np.savez_compressed(target / LETTERS, allow_pickle=False, **letter_odds(headers, *english))
    described = {"words": tokens, "characters": characters, "syllables": syllables}
    (target / TOKENS).write_bytes(gzip.compress(json.dumps(described, ensure_ascii=False).encode(), mtime=0))
    return {" ".join(name): weight for name, weight in headers.items() if weight >= 0.5}


def _sentences(
    headers: Mapping[Words, float], clauses: Sequence[Words], general: Mapping[str, float]
) -> tuple[dict[Words, float], dict[str, float]]:
    """What the trigrams are counted in, with weights; and every word and character, with its frequency in prose."""
    counts = word_counts(headers.items())
    names: dict[Words, float] = defaultdict(float)
    for name, weight in headers.items():
        names[tuple(_token(word, counts) for word in name)] += weight
    found = compounds(clauses, counts)
    for compound, count in found.items():
        if count > 1 and len(compound) > 1:
            names[compound] += COMPOUND_WEIGHT * (1 + log(count))

    prose, total = word_counts(found.items()), found.total() + 1
    common = (word for word, frequency in general.items() if frequency >= RAREST or prose.get(word, 0) > 1)
    words = dict.fromkeys([*common, *(word for name in names for word in name if word not in (NUMBER, UNKNOWN))])
    frequencies = {word: 1e-8 + general.get(word, 0.0) / 2 + prose.get(word, 0.0) / total / 2 for word in words}
    return names, {character: 1e-8 for word in words if not word.isascii() for character in word} | frequencies


def _token(word: str, counts: Mapping[str, float]) -> str:
    return NUMBER if word.isdigit() else UNKNOWN if word.isascii() and counts[word] < LATIN_WEIGHT else word
