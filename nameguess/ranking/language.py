"""What the ranking needs of a language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING
from zlib import crc32

from nameguess.ranking.ngrams import NUMBER, NGrams
from nameguess.ranking.readings import Block, Link, Query
from nameguess.ranking.search import Beam
from nameguess.ranking.terms import Spelling
from nameguess.schema.table import Table

if TYPE_CHECKING:
    from nameguess.ranking.candidates import Candidates
    from nameguess.ranking.features import Feature
    from nameguess.ranking.knowledge import Knowledge

Pieces = tuple[str, ...]
Title = tuple[str, ...]
"""The words of a table's name."""
Step = tuple[Link, int]
"""A link, and the `Kind` of its reading."""
Proposer = Callable[[Table, Title], Iterator[Query]]
"""Gives the lattice of each column of a table."""


class Language(ABC):
    name: str
    ngrams: NGrams
    """Of words."""
    atom_ngrams: NGrams
    beam: Beam
    fillers: Block | None = None
    """The small words that names leave out."""
    longest_lesson = 1
    """Up to so many links in a row are learned as one reading."""

    def __init__(self) -> None:
        self.spell = lru_cache(maxsize=2**17)(self._spell)

    def _spell(self, phrase: str) -> Spelling:
        atoms, tokens = self.atoms(phrase), tuple(map(self.token, phrase.split()))
        hashes = [crc32((NUMBER if atom.isdigit() else self.lemma(atom)).encode("utf-8", "replace")) for atom in atoms]
        atom_tokens = tokens if self.atom_ngrams is self.ngrams else tuple(map(self.atom_ngrams.id, atoms))
        return Spelling(tokens, tuple(hashes), atom_tokens)

    def token(self, word: str) -> int:
        return self.ngrams.id(word)

    def lemma(self, atom: str) -> str:
        return atom

    def heading(self, table: Table) -> str:
        """The text that says what a table is about."""
        return table.name

    def title_words(self, link: Link) -> Sequence[str]:
        return link.phrase.split()

    @abstractmethod
    def atoms(self, phrase: str) -> Sequence[str]: ...

    @abstractmethod
    def pieces(self, name: str) -> Pieces:
        """A name cut at its separators, in lower case."""

    @abstractmethod
    def align(self, name: str, label: str) -> list[Link]:
        """Which letters of a name stand for which words of its label. The links hold all the letters, in order."""

    @abstractmethod
    def is_binding(self, link: Link, is_whole_name: bool) -> bool:
        """Whether a team that uses a piece like this once means the same wherever the piece stands."""

    @abstractmethod
    def style(self, link: Link) -> int:
        """A number for the way in which the letters shorten the phrase."""

    @abstractmethod
    def proposer(self, knowledge: "Knowledge", tables: Sequence[Table], titles: Sequence[Title]) -> Proposer: ...

    @abstractmethod
    def shape(self, candidates: "Candidates") -> Iterator["Feature"]:
        """What each candidate says by itself."""

    @abstractmethod
    def meaning(self, candidates: "Candidates") -> Iterator["Feature"]:
        """How well each candidate suits its column's values and its table."""

    @abstractmethod
    def render(self, name: str, steps: tuple[Step, ...], spellings: Mapping[str, str]) -> str:
        """The label as people read it. `spellings` has the words that a team writes in its own letter case."""
