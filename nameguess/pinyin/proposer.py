"""Propose: the lattice of each PinYin name, from the lexicon, the known fields and what the schema spells out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from math import log

import numpy as np

from nameguess.pinyin.lexicon import ChineseLexicon
from nameguess.pinyin.script import has_chinese
from nameguess.pinyin.spelling import DIGRAPHS, LONGEST_SYLLABLE, Units
from nameguess.pinyin.values import called_for
from nameguess.ranking.knowledge import Knowledge
from nameguess.ranking.language import Pieces, Title
from nameguess.ranking.readings import Block, Kind, Query, Span, Spans
from nameguess.rules.lookups import translations
from nameguess.rules.splitting import words
from nameguess.schema.table import Column, Table

LONGEST_NAME = 64
"""Nobody writes a longer name in PinYin."""
SPARE_CHARACTERS = 2
"""A word is tried if reading it takes at most this many characters more than the shortest way through the name."""
SPARE_COST, WORD_COST, STRAY_LETTER = -1.5, -1.0, -9.0
MOST_WORDS = 120
LONGEST_LATIN = 12
NEARBY = -7.5
"""log P(word, letters) for a word from the table's name, or for one that the values call for."""
MARKER, SHARED_PREFIX, SHARED_LETTER = -1.0, -3.0, -4.0
"""The cost of leaving out `c_` or `tb_`; the `xs_` that most of a table's names have; and the F of `FXM`, `FNL`."""

_MARKED = re.compile("(?:[a-z]|tbl?|v[cw]|col|fld)_[a-z]{2}", re.IGNORECASE)


@lru_cache(maxsize=2**15)
def pieces_of(name: str) -> Pieces:
    """As in English, but a first small letter is no piece: Java turns `DWBH` into `dWBH`, and `ID` into `iD`."""
    if len(name) > LONGEST_NAME:
        return ()
    return tuple(words(name[0].upper() + name[1:] if name[1:2].isupper() and name[2:3].upper() == name[2:3] else name))


class Proposer:
    def __init__(self, lexicon: ChineseLexicon, knowledge: Knowledge) -> None:
        self._lexicon, self._knowledge = lexicon, knowledge
        self._through, self._nearby = cache(self._spans), cache(self._word_hints)

    def __call__(self, table: Table, title: Title) -> Iterator[Query]:
        prefixes = _shared_prefixes(table.names)
        return (self._query(column, title, prefixes) for column in table.columns)

    def _query(self, column: Column, title: Title, prefixes: dict[str, float]) -> Query:
        pieces = pieces_of(column.name)
        letters = "".join(pieces)
        if not letters.isascii():  # it is context for the others
            phrase = " ".join(self._lexicon.segment(letters)) if has_chinese(letters) else letters
            return Query(len(letters), (), ((0, (Span(0, Block.of(letters, Kind.FOREIGN, {phrase: 0.0})),)),))
        if not letters:
            return Query(0, (), ())
        free, forced = self._through(pieces)
        spans = [(0, free)]
        for word in (*title, *sorted(called_for(column, self._lexicon))):
            spans += [(at, hint) for hint in self._nearby(word) if (at := letters.find(hint[0].block.letters)) >= 0]
        omissions = {prefix: cost for prefix, cost in prefixes.items() if prefix in (pieces[0], letters[0])}
        if _MARKED.match(column.name):
            omissions[pieces[0]] = MARKER
        spans += [(0, _dropped(self._lexicon, prefix, cost)) for prefix, cost in omissions.items() if prefix != letters]
        return Query(len(letters), tuple(spans), ((0, forced),))

    def _spans(self, pieces: Pieces) -> tuple[Spans, Spans]:
        """A word may run over several pieces (`yong_hu`), and a syllable may not."""
        lexicon, letters = self._lexicon, "".join(pieces)
        spellable = lexicon.speller.units
        units = [
            [piece[i:j] for j in range(i + 1, min(len(piece), i + LONGEST_SYLLABLE) + 1) if piece[i:j] in spellable]
            for piece in pieces
            for i in range(len(piece))
        ]
        spare = _spare_characters(units)
        spans = [Span(at, *word) for at in range(len(letters)) for word in self._words(units, spare, at, (), 0)]
        is_english = all(piece in translations() and len(piece) > 2 for piece in pieces)  # no field knows better
        spans += [s for s in self._knowledge.spans(letters) if not is_english or Kind.TAUGHT in s.block.kinds]
        alone = []
        for piece, start in zip(pieces, accumulate(map(len, pieces), initial=0), strict=False):
            if bound := self._knowledge.bound(piece):
                taken = range(start, start + len(piece))
                spans = [s for s in spans if s.start >= taken.stop or s.start + len(s.block.letters) <= start]
            alone.append(Span(start, bound[0].block if bound else _left_alone(lexicon, piece, True)))
            spans += [alone[-1], *(s._replace(start=s.start + start) for s in _latin(lexicon, piece) if not bound)]
        return tuple(spans), self._knowledge.stock.get(letters) or tuple(alone)

    def _words(
        self, units: list[list[str]], spare: list[list[float]], at: int, before: Units, spent: float
    ) -> Iterator[tuple[Block, float]]:
        """The cost steers the search away from reading whole syllables as initials."""
        for unit, cost in zip(units[at], spare[at], strict=True):
            if spent + cost <= SPARE_CHARACTERS and (block := _spelled_as(self._lexicon, (*before, unit))):
                if block.phrases:
                    yield block, SPARE_COST * (spent + cost) + WORD_COST
                if at + len(unit) < len(units):
                    yield from self._words(units, spare, at + len(unit), (*before, unit), spent + cost)

    def _word_hints(self, word: str) -> list[Spans]:
        words = self._lexicon.words
        if len(word) < 2 or words.unigrams[words.id(word)] > NEARBY:
            return []
        spellings = sorted(self._lexicon.spellings(word))
        return [(Span(0, Block.of(letters, Kind.TITLE, {word: NEARBY}, joint=True)),) for letters in spellings]


@lru_cache(maxsize=2**16)
def _spelled_as(lexicon: ChineseLexicon, units: Units) -> Block | None:
    """None if no word even begins like this."""
    if not len(lexicon.speller.beginning(units)[0]):
        return None
    tokens, channels = lexicon.speller.words(units)
    best = np.sort((lexicon.words.unigrams[tokens] + channels).argsort()[-MOST_WORDS:])
    phrases = [lexicon.words.tokens[token] for token in tokens[best].tolist()]
    return Block("".join(units), phrases, [Kind.SHORTENED] * len(phrases), channels[best].tolist())


@lru_cache(maxsize=2**14)
def _latin(lexicon: ChineseLexicon, piece: str) -> Spans:
    """The stretches of a piece that are English: translated, or kept as they are."""
    spans = []
    for start in range(len(piece)) if piece.isalpha() else ():
        for part in accumulate(piece[start : start + LONGEST_LATIN]):
            if part != piece and (part in lexicon.words.ids or len(part) == 1):
                spans.append(Span(start, _left_alone(lexicon, part, False)))
            if part in translations() and (part == piece or len(part) > 2):
                spans.append(Span(start, _translated(lexicon, part), 0.0 if part == piece else WORD_COST))
    return tuple(spans)


@lru_cache(maxsize=2**12)
def _translated(lexicon: ChineseLexicon, english: str) -> Block:
    ranked = enumerate(translations()[english], 1)
    return Block.of(english, Kind.LISTED, {" ".join(lexicon.segment(word)): -2 * log(rank) for rank, word in ranked})


@lru_cache(maxsize=2**14)
def _left_alone(lexicon: ChineseLexicon, letters: str, whole_piece: bool) -> Block:
    """Numbers and Latin words are kept. So are other letters, and the more readily the more English they look."""
    if lexicon.words.id(letters) != lexicon.words.unknown:
        return Block.of(letters, Kind.INTACT, {letters: 0.0})
    if not whole_piece:
        return Block.of(letters, Kind.UNKNOWN, {letters: STRAY_LETTER})
    english = -lexicon.letters.among_pinyin([letters]).item()
    kind = Kind.RARE if english > 3 and len(letters) > 2 else Kind.UNKNOWN
    return Block.of(letters, kind, {letters: min(2 * english - 3.0 * len(letters), -3.0)})


@lru_cache(maxsize=2**10)
def _dropped(lexicon: ChineseLexicon, prefix: str, cost: float) -> Spans:
    return (Span(0, Block.of(prefix, Kind.DROPPED, {"": cost})),)


def _spare_characters(units: list[list[str]]) -> list[list[float]]:
    """For each unit, how much longer it makes the shortest reading of the rest. `zh` is no shorter than `z`, `h`."""
    rest = [0.0] * (len(units) + 1)
    spare: list[list[float]] = []
    for at in reversed(range(len(units))):
        through = [(2 if unit in DIGRAPHS else 1) + rest[at + len(unit)] for unit in units[at]]
        rest[at] = min([*through, rest[at + 1] + 1])  # any letter may be Latin
        spare.append([length - rest[at] for length in through])
    return spare[::-1]


def _shared_prefixes(names: Sequence[str]) -> dict[str, float]:
    """The first piece that most names have, or the first letter that nearly all have before letters that differ."""
    split = [parts for parts in map(pieces_of, names) if parts]
    prefixes = {}
    for first, count in Counter(parts[0] for parts in split if len(parts) > 1).most_common(1):
        if count >= max(4, 0.75 * len(split)):
            prefixes[first] = SHARED_PREFIX
    seconds = defaultdict(list)
    for letters in map("".join, split):
        seconds[letters[0]].append(letters[1:2])
    for first, after in seconds.items():
        if len(after) >= 0.8 * len(split) and len(set(after)) >= max(3, len(after) ** 0.5):
            prefixes[first] = SHARED_LETTER
    return prefixes
