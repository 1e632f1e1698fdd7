"""The words of the Chinese lexicon, and how each is pronounced."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypinyin import lazy_pinyin
from wordfreq import get_frequency_dict

from nameguess.pinyin.segmentation import LONGEST_WORD, Words, segment
from nameguess.rules.pinyin import readings

HEADER_SHARE = 0.7


def general_words() -> dict[str, float]:
    """Frequencies in general Chinese. Words of four characters are mostly idioms, or two words that recombine."""
    frequencies = get_frequency_dict("zh", "large").items()
    return {w: f for w, f in frequencies if len(w) < LONGEST_WORD and all(map(readings, w))}


def cutting_scores(names: Mapping[str, float], general: Mapping[str, float]) -> dict[str, float]:
    """The log-probabilities by which text is cut: general Chinese, adapted to headers and with their own words."""
    scores = {word: log(frequency) for word, frequency in general.items()}
    for _ in range(2):
        cut = [(segment(name, scores), weight) for name, weight in names.items()]
        counts = word_counts(cut)
        counts |= _new_words(cut, counts)
        total = sum(counts.values())
        scores = {
            word: log(HEADER_SHARE * counts.get(word, 0.0) / total + (1 - HEADER_SHARE) * general.get(word, 0.0))
            for word in [*general, *counts]
        }
    return scores


def word_counts(names: Iterable[tuple[Words, float]]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for words, weight in names:
        for word in words:
            counts[word] += weight
    return counts


def _new_words(names: Sequence[tuple[Words, float]], counts: Mapping[str, float]) -> dict[str, float]:
    """Pairs of lone characters that stick together, as the jargon `入库` does."""
    pairs = word_counts(
        [
            (tuple(a + b for a, b in pairwise(words) if len(a) == len(b) == 1 and readings(a) and readings(b)), weight)
            for words, weight in names
        ]
    )
    total = sum(counts.values())
    return {w: count for w, count in pairs.items() if count > 2 and count * total > 30 * counts[w[0]] * counts[w[1]]}


def pronunciations(tokens: Sequence[str], unigrams: NDArray[Any]) -> tuple[list[str], dict[str, NDArray[Any]]]:
    """The syllables, and the arrays that `Speller` reads. A character's readings get shares by the words it is in."""
    ids, syllables = {token: i for i, token in enumerate(tokens)}, {"": 0}
    characters, usual = (np.zeros((LONGEST_WORD, len(tokens)), dtype) for dtype in (np.int32, np.int16))
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for number, (word, unigram) in enumerate(zip(tokens, unigrams.tolist(), strict=True)):
        if all(map(readings, word)):
            for place, (character, syllable) in enumerate(zip(word, lazy_pinyin(word), strict=True)):
                characters[place, number] = ids[character]
                usual[place, number] = syllables.setdefault(syllable, len(syllables))
                uses[character][syllable] += max(round(unigram + 16), 1) ** 2

    rows = []
    for character, used in uses.items():
        every = [
            r
            for r in readings(character)
            if r.isascii() and ("u" not in r or r.replace("u", "v") not in used or r in used)
        ]
        for syllable in every:
            share = (used[syllable] / used.total() + 0.01) ** 0.7
            rows.append((ids[character], syllables.setdefault(syllable, len(syllables)), min(share, 1.0)))
    readers, read_as, shares = zip(*rows, strict=True)
    return list(syllables), {
        "word_characters": characters,
        "word_syllables": usual,
        "reading_characters": np.array(readers, np.int32),
        "reading_syllables": np.array(read_as, np.int16),
        "reading_shares": np.array(shares, np.float16),
    }
