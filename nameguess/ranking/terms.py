"""Terms: what is counted in the names of a field, a glossary or a schema. Each is a 32-bit hash.

An atom is what a language's labels are compared by: an English word's lemma, or a Chinese character. The hash of a run
of atoms is a polynomial in theirs, so it does not depend on how the run is cut into readings, nor on any lexicon.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import numpy as np

from nameguess.ranking.arrays import Array, integers, members, numbering, offsets, opens, owners, ranks, sizes
from nameguess.ranking.ngrams import END
from nameguess.ranking.readings import Link

if TYPE_CHECKING:
    from nameguess.ranking.language import Language

BASE = 0x5851F42D4C957F2D
POWERS = np.cumprod(np.array([1, *[BASE] * 1023]))
EDGE = crc32(END.encode())
"""The atom that stands before and after each label."""
RUN, READING, LETTERS, STYLE, LABEL, STOCK, NAME = range(1, 8)


def hashes(texts: Iterable[str]) -> Array:
    return integers([crc32(text.encode("utf-8", "replace")) for text in texts])


def term(kind: int, first: Array, second: Array | int = 0) -> Array:
    mixed = (first * BASE + second * 0x2545F4914F6CDD1D + kind) * BASE
    return np.asarray((mixed ^ mixed >> 29) * BASE >> 32 & 0xFFFFFFFF)


def polynomials(group_of_item: Array, items: Array, lengths: Array) -> Array:
    """The hash of each of some consecutive groups."""
    powers = POWERS[(lengths[group_of_item] - 1 - ranks(group_of_item)) % len(POWERS)]
    totals = np.append(0, (items * powers).cumsum())
    return np.asarray(totals[lengths.cumsum()] - totals[offsets(lengths)])


class Phrases:
    """Distinct phrases, cut into words and into atoms."""

    def __init__(self, language: "Language", texts: Sequence[str]) -> None:
        self.texts = texts
        tokens, atoms, atom_tokens = [*zip(*map(language.spell, texts), strict=True)] or [(), (), ()]
        self.word_counts, self.atom_counts = sizes(tokens), sizes(atoms)
        self.tokens, self.atoms = integers(chain.from_iterable(tokens)), integers(chain.from_iterable(atoms))
        self.atom_tokens = integers(chain.from_iterable(atom_tokens))
        self.hashes = polynomials(owners(self.atom_counts), self.atoms, self.atom_counts)


class Spelling(NamedTuple):
    """A phrase as numbers."""

    tokens: tuple[int, ...]
    """Its words, as the n-grams of words know them."""
    atoms: tuple[int, ...]
    atom_tokens: tuple[int, ...]
    """Its atoms, as the n-grams of atoms know them."""


class Terms(NamedTuple):
    """The terms of many labels."""

    atoms: Array
    """[atom], with an `EDGE` after each label."""
    pairs: Array
    """[atom]: it and the one before."""
    triples: Array
    readings: Array
    """[step]: its letters with their phrase."""
    letters: Array
    styles: Array
    """[step]: how it shortens, such as to the first three letters."""
    labels: Array
    """[path]"""
    stock: Array
    """[path]: its name with its label."""
    names: Array


@dataclass
class Paths:
    """Names read as labels. A path is a row of steps, and each step is one of the distinct `links`."""

    language: "Language"
    links: Sequence[Link]
    link_of_step: Array
    path_of_step: Array
    names: Array
    """[path]: the hash of its name's letters."""

    @classmethod
    def of(cls, language: "Language", aligned: Sequence[Sequence[Link]]) -> "Paths":
        links = numbering()
        steps = integers(links[link] for path in aligned for link in path)
        names = hashes("".join(link.letters for link in path) for path in aligned)
        return cls(language, [*links], steps, owners(sizes(aligned)), names)

    @cached_property
    def phrases(self) -> Phrases:
        """One for each link."""
        return Phrases(self.language, [link.phrase for link in self.links])

    @cached_property
    def step_of_atom(self) -> Array:
        """Without the edges."""
        return owners(self.phrases.atom_counts[self.link_of_step])

    @cached_property
    def atom_places(self) -> Array:
        """Where each atom stands in `phrases.atoms`."""
        return members(self.phrases.atom_counts, self.link_of_step)

    @cached_property
    def atom_counts(self) -> Array:
        """[path]"""
        return np.bincount(self.path_of_step[self.step_of_atom], minlength=len(self.names))

    @cached_property
    def path_of_atom(self) -> Array:
        """With the edges."""
        return owners(self.atom_counts + 1)

    def with_edges(self, of_atoms: Array, edge: float) -> Array:
        return np.insert(of_atoms, self.atom_counts.cumsum(), edge)

    @cached_property
    def terms(self) -> Terms:
        atoms = self.with_edges(self.phrases.atoms[self.atom_places], EDGE)
        pairs = np.roll(atoms, 1) * BASE + atoms
        triples = np.where(opens(self.path_of_atom), EDGE * (BASE + 1) % 2**63, np.roll(pairs, 1)) * BASE + atoms
        labels = polynomials(self.path_of_atom, atoms, self.atom_counts + 1)
        letters = hashes(link.letters for link in self.links)
        styles = integers(map(self.language.style, self.links))
        by_link = term(READING, letters, self.phrases.hashes), term(LETTERS, letters), term(STYLE, styles)
        by_atom = (term(RUN, run) for run in (atoms, pairs, triples))
        by_path = term(LABEL, labels), term(STOCK, self.names, labels), term(NAME, self.names)
        return Terms._make([*by_atom, *(terms[self.link_of_step] for terms in by_link), *by_path])

    @cached_property
    def path_of_terms(self) -> Terms:
        return Terms(*[self.path_of_atom] * 3, *[self.path_of_step] * 3, *[np.arange(len(self.names))] * 3)
