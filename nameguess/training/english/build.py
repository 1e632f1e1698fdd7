"""Build a lexicon folder."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from pathlib import Path

import marisa_trie
import numpy as np
import simplemma
from numpy.typing import NDArray

from nameguess.english.alignment import align
from nameguess.english.lexicon import ARRAYS, SHORTS, WORDS
from nameguess.evaluation.labelled import labelled_pairs
from nameguess.ranking.arrays import owners, ranks, sizes
from nameguess.ranking.ngrams import NUMBER, UNKNOWN, NGrams
from nameguess.ranking.readings import Kind
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence
from nameguess.schema.table import Table
from nameguess.training.english.associations import value_affinities
from nameguess.training.english.channel import (
    SIGNS,
    Channel,
    Link,
    fit_shortening,
    letter_pairs,
    lookup_pairs,
    omission_scores,
)
from nameguess.training.english.headers import Headers, all_tables
from nameguess.training.english.word_list import WordList, build_word_list
from nameguess.training.knowledge.sources import Source
from nameguess.training.ngrams import coarse, estimate_ngrams
from nameguess.training.written import written_pairs, written_tables

MOST_READINGS = 60
RAREST_ACRONYM = -12.0
EVERYDAY = 5e-6
"""A frequency in general English."""


def build_lexicon(
    corpus: Iterable[tuple[str, Table]],
    target: Path,
    word_pairs: Iterable[Link] = (),
    lists: Iterable[Link] = (),
    fields: Sequence[Source] = (),
) -> dict[str, float]:
    """Learn from `corpus`, whose tables come with their source's name, and from three kinds of abbreviations.

    `word_pairs` are shortened on the spot, `lists` hold conventions, and `fields` have whole names with their labels.
    The shipped lookups and model-written headers are always added. It returns the headers that recur, with weights.
    """
    labelled = [*(table for field in fields for table in field.tables), *written_pairs("train")]
    headers = Headers(all_tables(corpus, labelled))
    trusted = {word for table in written_tables() for name in table.names for word in words(name)}
    trusted |= {
        w for f in fields if f.is_ours for _, label in f.pairs for w in label.split() if len(w) > 3 and w.islower()
    }
    vocabulary = build_word_list(headers.word_counts(), trusted)

    listed = {(short.lower().strip("."), " ".join(words(full))) for short, full in lists}
    sources = [list(word_pairs), list(listed), list(lookup_pairs())]
    by_field = [*(_aligned(field.pairs) for field in fields), _aligned({*labelled_pairs(written_pairs("train"))})]
    links = [link for each in by_field for link in each]
    pairs = lookup_pairs()
    pairs.update(dict.fromkeys(listed, 0.3))
    pairs.update(_conventions(by_field))
    known = {
        (short, full): count
        for (short, full), count in pairs.items()
        if short.isalpha() and full not in ("", short) and all(word in vocabulary.words for word in full.split())
    } | SIGNS
    channel = Channel.fit(fit_shortening([*sources, links]), known, links)

    headers.read_as_tokens(vocabulary.words, known)
    tokens, arrays = estimate_ngrams(weights := headers.weights(), vocabulary.words)
    ids = {token: i for i, token in enumerate(tokens)}
    arrays["value_affinities"] = value_affinities(headers.with_value_kinds(), ids)
    phrases = [*vocabulary.words, *(full for full in channel.conventions if " " in full)]
    shorts, readings = _reading_table(phrases, vocabulary, channel, NGrams(tokens, arrays))

    lemmas = {word: simplemma.lemmatize(word, lang="en").lower() for word in vocabulary.words}
    described = {
        "tokens": tokens,
        "phrases": phrases,
        "lemmas": {word: lemma for word, lemma in lemmas.items() if lemma != word},
        "fillers": {word: score for word, score in omission_scores(links).items() if word in ids},
        "foreign_fillers": vocabulary.foreign_fillers,
        "letter_pairs": letter_pairs(vocabulary.kept),
    }
    target.mkdir(parents=True, exist_ok=True)
    (target / WORDS).write_bytes(gzip.compress(json.dumps(described).encode(), mtime=0))
    shorts.save(str(target / SHORTS))
    np.savez_compressed(target / ARRAYS, allow_pickle=False, **arrays, **readings)
    return {
        " ".join(name): weight for name, weight in weights.items() if weight > 2 and not {UNKNOWN, NUMBER} & {*name}
    }


def _aligned(pairs: Iterable[Link]) -> list[Link]:
    """The links of each name that spells its label, give or take a small word."""
    alignments = (align(words(name), words(label)) for name, label in sorted(pairs) if label.isascii())
    return [link for links in alignments if all(w and (s or len(w) <= 3) for s, w in links) for link in links]


def _conventions(by_field: Sequence[Sequence[Link]]) -> dict[Link, float]:
    """A reading counts by how many fields use it. What only one field says, unlike others, stays with that field."""
    weights: dict[Link, float] = defaultdict(float)
    for links in by_field:
        for link, count in Counter(links).items():
            weights[link] += min(count, 9) ** 0.3 * (0.2 if len(link[0]) == 1 else 0.4)
    spread = Counter(link for links in by_field for link in {*links})
    return {link: weight for link, weight in weights.items() if spread[link] >= _fields_needed(*link)}


def _fields_needed(short: str, full: str) -> int:
    if not is_subsequence(short, full):
        return 2 if len(short) > 4 else 4
    return 1 + (len(short) < 3) + (" " in full)


def _reading_table(
    phrases: Sequence[str], vocabulary: WordList, channel: Channel, ngrams: NGrams
) -> tuple[marisa_trie.Trie, Mapping[str, NDArray[np.generic]]]:
    """Turn the channel around: for each short form, its likeliest readings. Phrase 0 is the form itself."""
    table: dict[str, list[tuple[float, int, Kind, float]]] = defaultdict(list)
    phrase_of_word = owners(sizes(map(str.split, phrases)))
    tokens = np.array([ngrams.ids[word] for phrase in phrases for word in phrase.split()])
    steps = ngrams.in_sequence(phrase_of_word, tokens, ngrams.unknown)
    priors = np.bincount(phrase_of_word, np.where(ranks(phrase_of_word) > 0, steps, ngrams.unigrams[tokens])).tolist()
    unigrams = dict(zip(ngrams.tokens, ngrams.unigrams.tolist(), strict=True))
    for number, (phrase, prior) in enumerate(zip(phrases, priors, strict=True), 1):
        floor = min(max(-18.0 - prior, -9.5), -3.0)  # the odd forms of common words are worth the room
        for short, (kind, score) in channel.forms(phrase, floor).items():
            if short != phrase and _stays(short, phrase, kind, vocabulary):
                continue
            if short in acronyms() and acronyms()[short].expansion == phrase and " " in phrase:
                # An acronym is as likely as it is common, however rare its words are.
                usage = unigrams.get(short) or max(log(vocabulary.short_forms[short]), RAREST_ACRONYM)
                kind, score = Kind.ACRONYM, max(score, usage - 2.0 - prior) if len(short) > 2 else score
            table[short].append((prior + score, number, kind, score))
            if _is_clipped(short, phrase, vocabulary):
                usage = log(vocabulary.short_forms[short] / vocabulary.words[phrase])
                score += 1.5 * min(max(usage, -2.5), 1.0) - 1.0
                table[short].append((prior + score, number, Kind.CLIPPED, score))
    for word, (kind, frequency) in vocabulary.kept.items():
        score = min(frequency - 2.0 - unigrams[UNKNOWN], 0.0)
        table[word].append((unigrams[UNKNOWN] + score, 0, kind, score))

    shorts = marisa_trie.Trie(sorted(table))
    rows = []
    for short in map(shorts.restore_key, range(len(shorts))):
        ranked = sorted(table[short], reverse=True)
        rows.append([r for i, r in enumerate(ranked) if i < MOST_READINGS or r[2] != Kind.SHORTENED])
    _, numbers, kinds, scores = zip(*(reading for row in rows for reading in row), strict=True)
    return shorts, {
        "reading_counts": np.array([len(row) for row in rows], np.uint8),
        "promises": coarse([row[0][0] for row in rows]),
        "reading_phrases": np.array(numbers, np.min_scalar_type(len(phrases))),
        "reading_kinds": np.array(kinds, np.uint8),
        "reading_channels": coarse(scores),
    }


def _stays(short: str, phrase: str, kind: Kind, vocabulary: WordList) -> bool:
    """Everyday acronyms, like ID and ZIP, are not spelled out, and the others are not shortened further."""

    def is_kept(form: str) -> bool:
        return form in acronyms() and acronyms()[form].kept

    if is_kept(short) and vocabulary.short_forms[short] >= EVERYDAY:
        return phrase == acronyms()[short].expansion or (short == "id" and kind == Kind.LISTED)
    return is_kept(phrase) and vocabulary.short_forms[phrase] < EVERYDAY


def _is_clipped(short: str, word: str, vocabulary: WordList) -> bool:
    usual = abbreviations().get(short, [""])[0] == word and word in vocabulary.words and short not in vocabulary.words
    return usual and len(short) > 2 and word.startswith(short) and vocabulary.short_forms[short] >= 1e-6
