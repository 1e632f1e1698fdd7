"""Propose: the lattice of each English name, from the lexicon, the known fields and what the schema spells out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate, islice
from math import inf
from typing import cast
from weakref import proxy

from nameguess.english.alignment import shortening
from nameguess.english.lexicon import LONGEST_WORD, Lexicon, WordIndex
from nameguess.english.units import DATE_FORMAT, measures
from nameguess.ranking.knowledge import Knowledge
from nameguess.ranking.language import Pieces, Title
from nameguess.ranking.readings import Block, Kind, Placed, Query, Span, Spans
from nameguess.rules.lookups import acronyms
from nameguess.rules.splitting import SYMBOLS, words
from nameguess.schema.table import Column, Table

LONGEST_NAME = 200
"""A name of more characters than this is a sentence, and is left as it is."""
JOIN = -2.0
"""The log-probability that nothing marks the start of a word."""
UNLIKELY = -13.0
"""A piece whose best stored reading is less likely than this is matched against the whole vocabulary."""
WHOLE = -12.0
"""Where a name has separators, a piece with a likelier reading than this is not cut."""
OWN_PHRASE, OWN_WORD, OTHER_TABLE = -4.5, -6.0, -8.0
"""log P(words, letters) for the initials of words in the table's name, and for those of another table's name."""
ECHO, UNIT, FORMULA, PREFIX = -8.5, -6.0, -5.0, -1.5
"""The same for a word that the schema spells out elsewhere, a unit, the likes of `CO2`, and a prefix left out."""

Hints = dict[str, Block]

pieces_of = lru_cache(maxsize=2**15)(lambda name: tuple(words(name)) if len(name) <= LONGEST_NAME else ())


class Proposer:
    def __init__(
        self, lexicon: Lexicon, knowledge: Knowledge, tables: Sequence[Table], titles: Sequence[Title]
    ) -> None:
        self._lexicon, self._knowledge = lexicon, knowledge
        self._titles = dict(zip((table.name for table in tables), titles, strict=True))
        self._others = _initials(
            (self._singular(title) for title in titles if len(title) > 1), Kind.NEARBY, OTHER_TABLE
        )
        pieces = Counter(piece for table in tables for name in table.names for piece in pieces_of(name))
        pieces.update(word for title in titles for word in title)
        spelled = (self._singular((p,))[0] for p, _ in pieces.most_common() if len(p) > 3 and lexicon.is_word(p))
        self._spelled_out = WordIndex([*dict.fromkeys(spelled)])
        me = cast(Proposer, proxy(self))  # without a cycle, the caches are freed at once
        self._through, self._joined = cache(partial(Proposer._spans, me)), cache(partial(Proposer._rejoined, me))
        self._hints, self._hinted = cache(partial(Proposer._from_title, me)), cache(partial(Proposer._hint_spans, me))

    def __call__(self, table: Table, title: Title) -> Iterator[Query]:
        names = [*map(pieces_of, table.names)]
        foreign = self._is_foreign([piece for pieces in names for piece in pieces])
        prefix = _shared_prefix(names, self._lexicon)
        for column, pieces in zip(table.columns, names, strict=True):
            starts = [0, *accumulate(map(len, pieces))]
            if self._reads_as_foreign(pieces, foreign):
                yield Query(starts[-1], (), tuple(zip(starts, map(_foreign, pieces), strict=False)))
            else:
                yield self._query(column, pieces, starts, title, prefix)

    def _query(self, column: Column, pieces: Pieces, starts: list[int], title: Title, prefix: str) -> Query:
        letters, binding = "".join(pieces), self._knowledge.teaching.binding
        through = [self._through(piece, len(pieces) > 1) for piece in pieces]
        spans = [(start, free) for start, (free, _) in zip(starts, through, strict=False)]
        forced = [(start, alone) for start, (_, alone) in zip(starts, through, strict=False)]
        titles = (title, self._titles.get(column.references) or pieces_of(column.references))
        spans += [(at, self._hinted(p, titles)) for at, p in zip(starts, pieces, strict=False) if p not in binding]
        if not any(piece in binding for piece in pieces):
            spans += [(0, self._joined(pieces)), *_units(column.name, letters)]
            forced += [(0, self._knowledge.stock.get(letters, ()))]
        if prefix and letters.startswith(prefix) and len(letters) > len(prefix) + 1 and prefix not in binding:
            spans.append((0, _dropped(self._lexicon, prefix, prefix == pieces[0])))
        return Query(len(letters), tuple(placed for placed in spans if placed[1]), tuple(forced))

    def _spans(self, piece: str, is_separated: bool) -> tuple[Spans, Spans]:
        """All the ways through a piece, and the one that leaves it as it is."""
        if bound := self._knowledge.bound(piece):
            return bound, bound
        whole = _is_plain(self._lexicon, piece) or (is_separated and self._lexicon.best_joint(piece) > WHOLE)
        free, alone = _from_lexicon(self._lexicon, piece, whole)
        if not (piece.isascii() and piece.isalpha()) or len(piece) > 3 * LONGEST_WORD:
            return free, alone
        extra = [*self._knowledge.spans(piece, JOIN, whole)]
        if 1 < len(piece) < 9 and not self._lexicon.is_word(piece):
            known = self._lexicon.stored(piece).phrases[:5]
            fitting = (w for w in self._spelled_out.containing(piece) if len(w) > len(piece) and w not in known)
            plainness = ((word, shortening(piece, word)) for word in islice(fitting, 20))
            if echoes := dict(islice(((word, ECHO + 2 * score) for word, score in plainness if score > -4), 6)):
                extra.append(Span(0, Block.of(piece, Kind.NEARBY, echoes, joint=True)))
        return (*free, *extra), alone

    def _hint_spans(self, piece: str, titles: tuple[Title, Title]) -> Spans:
        """Initials of a table's name that begin the piece. A word, or `id`, is none."""
        if piece == "id" or (len(piece) > 3 and self._lexicon.kind(piece) == Kind.INTACT):
            return ()
        sources = (*map(self._hints, titles), self._others)
        return tuple(Span(0, hints[start]) for hints in sources for start in accumulate(piece[:6]) if start in hints)

    def _from_title(self, title: Title) -> Hints:
        title = self._singular(tuple(word for word in title if word.isascii() and word.isalpha() and len(word) > 1))
        runs = [title[start:end] for start in range(len(title)) for end in range(start + 2, len(title) + 1)]
        return _initials(runs, Kind.TITLE, OWN_PHRASE) | _initials(zip(title), Kind.TITLE, OWN_WORD)

    def _singular(self, title: Title) -> Title:
        return (*title[:-1], *(self._lexicon.lemmas.get(w, w) if w.endswith("s") else w for w in title[-1:]))

    def _rejoined(self, pieces: Pieces) -> Spans:
        """Letter case and digits cut `kWh`, `B2B` and `PickUp` into pieces; join them again."""
        spans, start = [], 0
        for i, first in enumerate(pieces[:-1]):
            pair = first + pieces[i + 1]
            for joined in {pair, "".join(pieces[i : i + 3])}:
                if joined in acronyms() and acronyms()[joined].kept:
                    is_formula = not joined.isalpha()
                    spans.append(Span(start, Block.of(joined, Kind.INTACT, {joined: FORMULA * is_formula}, is_formula)))
                elif (
                    joined == pair and 1 < min(len(first), len(pieces[i + 1])) < 4 and pair in self._lexicon.ngrams.ids
                ):
                    spans.append(Span(start, Block.of(pair, Kind.INTACT, {pair: 2 * JOIN})))
            start += len(first)
        return tuple(sorted(spans, key=lambda span: (span.start, span.block.letters)))

    def _is_foreign(self, pieces: Sequence[str]) -> bool:
        """Whether much of a table is in words of another language."""
        letters = sum(len(piece) for piece in pieces if self._lexicon.kind(piece) == Kind.FOREIGN)
        return letters > 0 and letters >= 0.3 * sum(map(len, pieces))

    def _reads_as_foreign(self, pieces: Pieces, in_foreign_table: bool) -> bool:
        """`fecha_de_alta` is readable as it is, though `de` and `alta` could be short for English words."""
        kinds = [*map(self._lexicon.kind, pieces)]
        if not in_foreign_table and Kind.FOREIGN not in kinds:
            return False
        pairs = [*zip(pieces, kinds, strict=True)]
        plainly = in_foreign_table or any(k == Kind.FOREIGN and (len(p) > 5 or not p.isascii()) for p, k in pairs)
        readable = all(k != Kind.UNKNOWN or p in self._lexicon.foreign_fillers for p, k in pairs)
        return plainly and readable and not any(piece in self._knowledge.teaching.binding for piece in pieces)


@lru_cache(maxsize=2**15)
def _from_lexicon(lexicon: Lexicon, piece: str, whole: bool) -> tuple[Spans, Spans]:
    stored = lexicon.stored(piece)
    if piece in SYMBOLS and stored.phrases:
        return (Span(0, stored),), (Span(0, Block.of(piece, Kind.LISTED, {stored.phrases[0]: stored.channels[0]})),)
    if DATE_FORMAT.fullmatch(piece):
        return ((Span(0, Block.of(piece, Kind.UNIT, {piece: UNIT}, joint=True)),),) * 2
    alone = Span(0, lexicon.left_alone(piece))
    if not (piece.isascii() and piece.isalpha()) or len(piece) > 3 * LONGEST_WORD:
        return (alone,), (alone,)
    if whole:
        return (Span(0, stored),), (alone,)
    spans = [span for start in range(len(piece)) for span in _starting(lexicon, piece[start:], start)]
    if piece not in stored.phrases:  # the search tries a short piece as it is, however odd it looks
        least = lexicon.best_joint(piece) - 1 if len(piece) < 6 else -inf
        spans.append(Span(0, Block.of(piece, lexicon.kind(piece), {piece: max(alone.block.channels[0], least)})))
    if not lexicon.is_word(piece):  # an unknown start or end stays as it is
        ends = (end for size in range(2, min(len(piece) - 3, 5) + 1) for end in ((0, size), (len(piece) - size, None)))
        strays = ((start, piece[start:end]) for start, end in ends)
        spans += [
            Span(at, lexicon.left_alone(s), JOIN * (at > 0)) for at, s in strays if lexicon.kind(s) == Kind.UNKNOWN
        ]
    if 3 <= len(piece) <= 11 and lexicon.best_joint(piece) < UNLIKELY and (found := lexicon.invented(piece)):
        spans.append(Span(0, Block.of(piece, Kind.SHORTENED, found)))
    return tuple(spans), (alone,)


@lru_cache(maxsize=2**16)
def _starting(lexicon: Lexicon, rest: str, start: int) -> list[Span]:
    return [Span(start, lexicon.stored(short), JOIN * (start > 0)) for short in lexicon.shorts.prefixes(rest)]


def _is_plain(lexicon: Lexicon, piece: str) -> bool:
    """Whether a piece has so likely a reading as a whole that no way of cutting it could compete."""
    return len(piece) > 3 and piece in lexicon.ngrams.ids and lexicon.best_joint(piece) > -7.5 - len(piece) / 2


def _initials(phrases: Iterable[Title], kind: Kind, score: float) -> Hints:
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for phrase in phrases:
        if len(same := found["".join(word[0] for word in phrase)]) < 4:
            same[" ".join(phrase)] = score
    return {letters: Block.of(letters, kind, scores, joint=True) for letters, scores in found.items()}


def _shared_prefix(names: Sequence[Pieces], lexicon: Lexicon) -> str:
    """The short first piece, or else the first two letters, that most of a table's names have before unlike ones."""
    named = [pieces for pieces in names if pieces]
    for starts in ([p[0] for p in named if len(p) > 1], [p[0][:2] for p in named if len(p[0]) > 3]):
        for prefix, count in Counter(starts).most_common(1):
            after = {"".join(p)[len(prefix) :][:1] for p in named if p[0].startswith(prefix)}
            if count >= 0.7 * len(named) and len(after) > 2 and len(prefix) < 5 and not lexicon.is_word(prefix):
                return prefix
    return ""


def _units(name: str, letters: str) -> Placed:
    found = ((unit, phrase) for unit, phrase in measures(name) if letters.endswith(unit))
    return tuple((len(letters) - len(u), (Span(0, Block.of(u, Kind.UNIT, {p: UNIT}, joint=True)),)) for u, p in found)


@lru_cache(maxsize=2**10)
def _dropped(lexicon: Lexicon, prefix: str, is_piece: bool) -> Spans:
    """The more plainly a prefix stands for a word, the more the label would lose with it."""
    meaning = max(lexicon.best_joint(prefix) + 14, 0) * (len(prefix) > 2)
    return (Span(0, Block.of(prefix, Kind.DROPPED, {"": PREFIX - meaning}), -JOIN * (not is_piece)),)


def _foreign(piece: str) -> Spans:
    return (Span(0, Block.of(piece, Kind.FOREIGN, {piece: 0.0})),)
