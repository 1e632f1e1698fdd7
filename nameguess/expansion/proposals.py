"""Propose: each column's candidate labels, from the lattice and from what the schema itself spells out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from nameguess.expansion.teaching import Teaching
from nameguess.lexicon.breadth import Breadth
from nameguess.lexicon.lattice import Lattice, Path
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence
from nameguess.schema.table import Column, Table

LONGEST_NAME = 200
"""A name of more characters than this is a sentence, and is left as it is."""

OWN_PHRASE, OWN_WORD, OTHER_TABLE = -4.5, -6.0, -8.0
"""The promise of letters that are the initials of words in the table's name, or of another table's name."""

ECHO = -6.0
"""The log-probability of a word that the table spells out elsewhere."""

Hints = Mapping[str, list[Reading]]


@dataclass(frozen=True, slots=True)
class Proposal:
    column: Column
    pieces: tuple[str, ...]
    paths: list[Path]
    """At least one, best first."""


@dataclass(frozen=True, slots=True)
class TableProposal:
    table: Table
    title: tuple[str, ...]
    """The words of the table's name."""
    columns: list[Proposal]


class Proposer:
    def __init__(self, lexicon: Lexicon, teaching: Teaching, breadth: Breadth) -> None:
        self._lexicon, self._teaching = lexicon, teaching
        self._search = lru_cache(maxsize=2**13)(Lattice(lexicon, breadth).search)
        self._hint = lru_cache(maxsize=2**16)(lexicon.hint)
        self._echo = lru_cache(maxsize=2**16)(self._find_echo)

    def propose(self, tables: Sequence[Table]) -> list[TableProposal]:
        titles = [self._spelled_out(table.name) for table in tables]
        others = self._initials((title for title in titles if len(title) > 1), OTHER_TABLE)
        return [self._table(table, title, others) for table, title in zip(tables, titles, strict=True)]

    def _table(self, table: Table, title: tuple[str, ...], others: Hints) -> TableProposal:
        own = self._from_title(title)
        names = [tuple(words(column.name)) for column in table.columns]
        spelled_out = self._spelled_out_words([title, *names])
        foreign = self._is_foreign([piece for pieces in names for piece in pieces], 0.3)
        columns = []
        for column, pieces in zip(table.columns, names, strict=True):
            if len(column.name) > LONGEST_NAME or self._reads_as_foreign(pieces, foreign):
                paths = [Path(0.0, tuple(self._lexicon.reading(p, (p,), Kind.FOREIGN, 0.0) for p in pieces))]
            else:
                referenced = self._from_title(self._spelled_out(column.references))
                paths = self._paths(pieces, referenced, own, others, self._echoes(pieces, spelled_out))
            columns.append(Proposal(column, pieces, paths))
        return TableProposal(table, title, columns)

    def _paths(self, pieces: tuple[str, ...], *nearby: Hints) -> list[Path]:
        sources = [hints for hints in (self._teaching.readings, *nearby) if hints]
        shorts = dict.fromkeys(short for piece in pieces for short in _substrings(piece)) if sources else ()
        hints = tuple(reading for source in sources for short in shorts for reading in source.get(short, ()))
        return self._search(pieces, hints, tuple(piece for piece in pieces if piece in self._teaching.short_forms))

    def _spelled_out(self, name: str) -> tuple[str, ...]:
        """The real words of a table's name."""
        if not name:
            return ()
        readings = self._paths(tuple(words(name[:LONGEST_NAME])))[0].readings
        known = (r for r in readings if r.kind != Kind.UNKNOWN and len(r.short) > 1)
        spelled = (word for r in known for word in ((r.short,) if self._is_word(r.short) else r.words))
        return tuple(word for word in spelled if word.isascii() and word.isalpha())[:10]

    def _is_word(self, piece: str) -> bool:
        return len(piece) > 2 and self._lexicon.kind(piece) in (Kind.INTACT, Kind.RARE, Kind.CLIPPED)

    def _spelled_out_words(self, names: Iterable[Sequence[str]]) -> dict[str, list[str]]:
        """By initial, the first few long words that a table has in full."""
        by_initial: dict[str, list[str]] = defaultdict(list)
        for piece in dict.fromkeys(piece for pieces in names for piece in pieces):
            if len(piece) > 4 and len(by_initial[piece[0]]) < 12 and piece.isalpha() and self._is_word(piece):
                by_initial[piece[0]].append(self._lexicon.singular(piece))
        return by_initial

    def _echoes(self, pieces: Sequence[str], spelled_out: Mapping[str, list[str]]) -> Hints:
        """`res` in a table that says `restaurant`."""
        found = ((piece, self._echo(piece, word)) for piece in pieces for word in spelled_out.get(piece[0], ()))
        echoes = defaultdict(list)
        for piece, reading in found:
            if reading:
                echoes[piece].append(reading)
        return echoes

    def _find_echo(self, piece: str, word: str) -> Reading | None:
        if not 1 < len(piece) < len(word) or not is_subsequence(piece, word):
            return None
        promise = ECHO + self._lexicon.shortening.log_probability(piece, word)
        stored = (r.promise for r in self._lexicon.readings(piece) if r.words == (word,))
        return self._hint(piece, (word,), Kind.NEARBY, promise) if promise > max(stored, default=-18.0) + 2 else None

    def _from_title(self, title: tuple[str, ...]) -> Hints:
        singular = (*title[:-1], self._lexicon.singular(title[-1])) if title else ()
        runs = [singular[start:end] for start in range(len(title)) for end in range(start + 2, len(title) + 1)]
        return self._initials(runs, OWN_PHRASE) | self._initials(((word,) for word in singular), OWN_WORD)

    def _initials(self, phrases: Iterable[tuple[str, ...]], promise: float) -> dict[str, list[Reading]]:
        hints: dict[str, list[Reading]] = defaultdict(list)
        for phrase in dict.fromkeys(phrases):
            initials = "".join(word[0] for word in phrase)
            if len(hints[initials]) < 4:
                hints[initials].append(self._hint(initials, phrase, Kind.NEARBY, promise))
        return dict(hints)

    def _is_foreign(self, pieces: Sequence[str], share: float) -> bool:
        """Whether that share of the letters is in words of another language."""
        letters = sum(len(piece) for piece in pieces if self._lexicon.kind(piece) == Kind.FOREIGN)
        return letters > 0 and letters >= share * sum(map(len, pieces))

    def _reads_as_foreign(self, pieces: Sequence[str], in_foreign_table: bool) -> bool:
        """`fecha_de_alta` is readable as it is, though `de` and `alta` could be short for English words."""
        kinds = [self._lexicon.kind(piece) for piece in pieces]
        plainly = any(k == Kind.FOREIGN and (len(p) > 5 or not p.isascii()) for p, k in zip(pieces, kinds, strict=True))
        return (plainly or in_foreign_table) and all(
            kind != Kind.UNKNOWN or piece in self._lexicon.foreign_fillers
            for piece, kind in zip(pieces, kinds, strict=True)
        )


@lru_cache(maxsize=2**14)
def _substrings(piece: str) -> list[str]:
    return [piece, *(piece[i:j] for i in range(len(piece)) for j in range(i + 1, min(len(piece), i + 8) + 1))]
