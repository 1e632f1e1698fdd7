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

from nameguess.evaluation.labelled import LabelledTable
from nameguess.lexicon.alignment import Aligner, Link
from nameguess.lexicon.lexicon import ARRAYS, SHORTS, WORDS
from nameguess.lexicon.ngrams import UNKNOWN, NGrams
from nameguess.lexicon.reading import Kind
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.lexicon.associations import topic_vectors, value_affinities
from nameguess.training.lexicon.channel import (
    SIGNS,
    Channel,
    fit_shortening,
    letter_pairs,
    lookup_pairs,
    omission_scores,
)
from nameguess.training.lexicon.headers import Headers, all_tables
from nameguess.training.lexicon.ngrams import coarse, estimate_ngrams
from nameguess.training.lexicon.vocabulary import Vocabulary, build_vocabulary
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
    labelled: Iterable[LabelledTable] = (),
) -> None:
    """Learn from `corpus`, whose tables come with their source's name, and from three kinds of real abbreviations.

    `word_pairs` are shortened on the spot, `lists` hold conventions, and `labelled` has whole names with their labels.
    The shipped lookups and model-written tables are always added.
    """
    labelled = [*labelled, *written_pairs("train")]
    headers = Headers(all_tables(corpus, labelled))
    trusted = {word for table in written_tables() for name in table.names for word in words(name)}
    vocabulary = build_vocabulary(headers.word_counts(), trusted)

    listed = {(short.lower().strip("."), " ".join(words(full))) for short, full in lists}
    sources = [list(word_pairs), list(listed), list(lookup_pairs())]
    links = _aligned(labelled, Aligner(fit_shortening(sources)))
    pairs = lookup_pairs()
    pairs.update(dict.fromkeys(listed, 0.3))
    pairs.update({link: 0.4 * count**0.5 for link, count in Counter(links).items() if count > 1 and len(link[0]) > 1})
    known = {
        (short, full): count
        for (short, full), count in pairs.items()
        if short.isalpha() and full not in ("", short) and all(word in vocabulary.words for word in full.split())
    } | SIGNS
    channel = Channel.fit(fit_shortening([*sources, links]), known, links)

    headers.read_as_tokens(vocabulary.words, known)
    tokens, arrays = estimate_ngrams(headers.weights(), vocabulary.words)
    ids = {token: i for i, token in enumerate(tokens)}
    arrays["value_affinities"] = value_affinities(headers.with_value_kinds(), ids)
    arrays["topics"] = topic_vectors(headers.by_table(), ids)
    phrases = [*vocabulary.words, *(full for full in channel.conventions if " " in full)]
    shorts, readings = _reading_table(phrases, vocabulary, channel, NGrams(tokens, arrays))

    lemmas = {word: simplemma.lemmatize(word, lang="en").lower() for word in vocabulary.words}
    described = {
        "tokens": tokens,
        "phrases": phrases,
        "lemmas": {word: lemma for word, lemma in lemmas.items() if lemma != word},
        "shortening": channel.shortening.weights,
        "fillers": {word: score for word, score in omission_scores(links).items() if word in ids},
        "foreign_fillers": vocabulary.foreign_fillers,
        "letter_pairs": letter_pairs(vocabulary.kept),
    }
    target.mkdir(parents=True, exist_ok=True)
    (target / WORDS).write_bytes(gzip.compress(json.dumps(described).encode(), mtime=0))
    shorts.save(str(target / SHORTS))
    np.savez_compressed(target / ARRAYS, allow_pickle=False, **arrays, **readings)


def _aligned(labelled: Iterable[LabelledTable], aligner: Aligner) -> list[Link]:
    """The links of each distinct name that spells its label, give or take a small word."""
    names = {pair for table in labelled for pair in zip(table.table.names, table.labels, strict=True)}
    alignments = (aligner.align(words(name), words(label)) for name, label in names if label and label.isascii())
    return [link for links in alignments if all(w and (s or len(w) <= 3) for s, w in links) for link in links]


def _reading_table(
    phrases: Sequence[str], vocabulary: Vocabulary, channel: Channel, ngrams: NGrams
) -> tuple[marisa_trie.Trie, Mapping[str, NDArray[np.generic]]]:
    """Turn the channel around: for each short form, its most promising readings. Phrase 0 is the form itself."""
    table: dict[str, list[tuple[float, int, Kind, float]]] = defaultdict(list)
    for number, phrase in enumerate(phrases, 1):
        first, *rest = phrase.split()
        padded = [UNKNOWN, first, *rest]
        prior = ngrams.unigrams[first] + sum(ngrams.log_probability(*padded[i : i + 3]) for i in range(len(rest)))
        floor = min(max(-18.0 - prior, -9.5), -3.0)  # the odd forms of common words are worth the room
        for short, (kind, score) in channel.forms(phrase, floor).items():
            if short != phrase and _stays(short, phrase, kind, vocabulary):
                continue
            if short in acronyms() and acronyms()[short].expansion == phrase and rest:
                # An acronym is as likely as it is common, however rare its words are.
                usage = ngrams.unigrams.get(short) or max(log(vocabulary.short_forms[short]), RAREST_ACRONYM)
                kind, score = Kind.ACRONYM, max(score, usage - 2.0 - prior) if len(short) > 2 else score
            table[short].append((prior + score, number, kind, score))
            if _is_clipped(short, phrase, vocabulary):
                usage = log(vocabulary.short_forms[short] / vocabulary.words[phrase])
                score += 1.5 * min(max(usage, -2.5), 1.0) - 1.0
                table[short].append((prior + score, number, Kind.CLIPPED, score))
    for word, (kind, frequency) in vocabulary.kept.items():
        score = min(frequency - 2.0 - ngrams.unigrams[UNKNOWN], 0.0)
        table[word].append((ngrams.unigrams[UNKNOWN] + score, 0, kind, score))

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


def _stays(short: str, phrase: str, kind: Kind, vocabulary: Vocabulary) -> bool:
    """Everyday acronyms, like ID and ZIP, are not spelled out, and the others are not shortened further."""

    def is_kept(form: str) -> bool:
        return form in acronyms() and acronyms()[form].kept

    if is_kept(short) and vocabulary.short_forms[short] >= EVERYDAY:
        return phrase == acronyms()[short].expansion or (short == "id" and kind == Kind.LISTED)
    return is_kept(phrase) and vocabulary.short_forms[phrase] < EVERYDAY


def _is_clipped(short: str, word: str, vocabulary: Vocabulary) -> bool:
    usual = abbreviations().get(short, [""])[0] == word and word in vocabulary.words and short not in vocabulary.words
    return usual and len(short) > 2 and word.startswith(short) and vocabulary.short_forms[short] >= 1e-6
