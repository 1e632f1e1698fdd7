"""What people's comments say about names. "Last name" names its column; "PHI" and "ask Bob" only remark on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from nameguess.english.alignment import SMALL_WORDS, best_links, shortening
from nameguess.expansion.ranked import load_language
from nameguess.formats.comments import written_by_people
from nameguess.models.folder import ModelFolder
from nameguess.pinyin.script import has_chinese, name_in_comment, runs
from nameguess.pinyin.segmentation import characters_of
from nameguess.ranking.readings import Link
from nameguess.ranking.terms import Paths
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import NUMBERED, words
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Column, Table

TERM_WORDS = 6
FLUENT = -7.0
"""The least mean log-probability, as a header, of a term's words and its end."""
IN_DOUBT = 0.6
"""The confidence in a comment that reads as a term, when nothing else says that it names its column."""
SHARED = 3
"""A comment on this many different names remarks on them."""

_END = re.compile(r"[.;:,]\s|\s[-–—]\s|\s*[(\[\n]|\s\d+\s*[=:]|\.$")
_CODE = re.compile(r"[_={]|://|^\d+$")


class Comments:
    """A comment's first phrase is the label if it accounts for the name's letters, or is a term among terms.

    A term is what the n-grams of real headers find likely. Where most of a table's comments are terms or account for
    their names, its authors use comments as labels.
    """

    def __init__(self, tables: Sequence[Table], folder: ModelFolder) -> None:
        self._folder = folder
        by_table = [[*_phrases(table)] for table in tables]
        pairs = {pair for row in by_table for pair in row}
        self._spelled = {pair for pair in pairs if self._accounts_for(*pair)}
        names = Counter(
            phrase for _, phrase in {(name.lower(), phrase.lower()) for name, phrase in pairs - self._spelled}
        )
        self._terms = self._fluent({phrase for _, phrase in pairs - self._spelled if names[phrase.lower()] < SHARED})
        self._among_labels = {
            pair
            for row in by_table
            if sum(pair in self._spelled or pair[1] in self._terms for pair in row) >= max(0.7 * len(row), 4)
            for pair in row
            if pair[1] in self._terms and (has_chinese(pair[1]) or " " in pair[1])
        }
        self._described = sorted(pairs - self._spelled)

    def examples(self) -> Iterator[tuple[str, str]]:
        """The (name, label) pairs that teach. Of a description, only the words that the name's letters stand for do."""
        yield from sorted(self._spelled)
        for name, phrase in self._described:
            if (name, phrase) in self._among_labels and (has_chinese(phrase) or not _is_familiar(name)):
                yield name, phrase
            elif len(pieces := words(name)) > 1 and (news := [*_new_readings(pieces, words(phrase))]):
                yield name, " ".join(news)

    def settle(self, column: Column, guess: Guess, source: str) -> tuple[Guess, str]:
        """The label and its source, given the engine's."""
        phrase = _first_phrase(column.comment)
        if (column.name, phrase) in self._spelled:
            return Guess(phrase, 1.0), "comment"
        if phrase not in self._terms:
            return guess, source
        overlap = max(_overlap(label, phrase) for label in (guess.label, *guess.alternatives))
        is_translation = has_chinese(phrase) != has_chinese(guess.label)
        is_opaque = not _is_familiar(column.name)
        is_open = is_translation or (is_opaque and guess.confidence < IN_DOUBT) or NUMBERED.fullmatch(column.name)
        if overlap == 1 or ((column.name, phrase) in self._among_labels and (overlap or is_open)):
            return Guess(phrase, 1.0), "comment"
        if is_translation or (is_open and (" " in phrase or guess.confidence < IN_DOUBT / 6)):
            return replace(guess, label=phrase, confidence=IN_DOUBT, alternatives=(guess.label,), parts=()), source
        return guess, source

    def _accounts_for(self, name: str, phrase: str) -> bool:
        """Whether the phrase has words for the name's letters, but for a prefix, and few other words."""
        if has_chinese(phrase):
            links = load_language(self._folder.part, "pinyin").align(name, phrase)
            spelled = sum(len(link.letters) for link in links if all(link) and len(link.letters) >= len(link.phrase))
            characters = sum(len(link.phrase) for link in links if not link.letters)
            return name == phrase or (
                (len(links) > 1 or spelled == len(phrase))
                and 3 * spelled >= 2 * len("".join(words(name))) > 2 * characters
            )
        links = [*best_links(words(name), words(phrase))[1]]
        links = links[len(links) > 2 and len(links[0].letters) < 4 and not links[0].phrase :]
        spare = [link.phrase for link in links if not link.letters and link.phrase not in SMALL_WORDS]
        is_whole = all(link.phrase for link in links) and any(link.letters for link in links)
        return is_whole and len(spare) <= (sum(len(link.letters) for link in links) > 2) * 2 and not _is_sentence(links)

    def _fluent(self, phrases: set[str]) -> set[str]:
        by_language = defaultdict(list)
        for phrase in sorted(phrases):
            if has_chinese(phrase) or 0 < len(words(phrase)) <= TERM_WORDS:
                by_language["pinyin" if has_chinese(phrase) else "english"].append(phrase)
        terms = set[str]()
        for name, some in by_language.items():
            language = load_language(self._folder.part, name)
            paths, ngrams = (
                Paths.of(language, [[Link("", " ".join(words(phrase)))] for phrase in some]),
                language.atom_ngrams,
            )
            tokens = paths.with_edges(paths.phrases.atom_tokens[paths.atom_places], ngrams.end)
            scores = ngrams.in_sequence(paths.path_of_atom, tokens, ngrams.start) - 8 * (tokens == ngrams.unknown)
            means = np.bincount(paths.path_of_atom, scores) / (paths.atom_counts + 1)
            terms.update(phrase for phrase, mean in zip(some, means.tolist(), strict=True) if mean > FLUENT)
        return terms


def _phrases(table: Table) -> Iterator[tuple[str, str]]:
    for name, comment in [(table.name, table.comment), *((c.name, c.comment) for c in table.columns if c.comment)]:
        if phrase := _first_phrase(comment):
            yield name, phrase


def _first_phrase(comment: str) -> str:
    phrase = _END.split(comment.strip(), maxsplit=1)[0].strip() if written_by_people(comment) else ""
    return name_in_comment(comment) if has_chinese(phrase) else "" if _CODE.search(phrase) else phrase


def _overlap(label: str, phrase: str) -> float:
    """The share of their words, or of their Chinese characters, that both have."""
    ours, theirs = ({*characters_of(tuple(runs(text)))} for text in (label, phrase))
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _is_sentence(links: Sequence[Link]) -> bool:
    """A label has no article that the name lacks, and does not begin or end with a small word."""
    added = [link.phrase if not link.letters else "" for link in links]
    return bool({"a", "an", "the"} & {*added} or SMALL_WORDS & {added[0], added[-1]})


def _new_readings(pieces: Sequence[str], described: Sequence[str]) -> Iterator[str]:
    """In a sentence, "ordered" is only a form of what `ord` usually means."""
    for piece in pieces:
        if len(piece) > 2 and not _is_familiar(piece):
            yield from [word for word in described if word != piece and shortening(piece, word) > -inf][:1]


def _is_familiar(name: str) -> bool:
    return any(len(piece) > 1 and piece in _familiar() for piece in words(name))


@cache
def _familiar() -> frozenset[str]:
    """Conventional short forms, and the words that they stand for."""
    return frozenset([*abbreviations(), *acronyms(), *(word for each in abbreviations().values() for word in each)])
