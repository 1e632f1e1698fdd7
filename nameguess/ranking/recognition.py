"""Which fields a schema belongs to, and which each of its tables."""

from typing import NamedTuple

import numpy as np

from nameguess.ranking.arrays import Array, distinct, members, owners
from nameguess.ranking.fields import CORPUS, Fields

LEANED_ON = 10
"""So many fields shape a schema's search."""
SHARPNESS = 4
"""A field's weight is its fit, as a share of the best field's, to this power."""
OWN_SHARE = 0.05
"""Roughly the share of a schema's terms that come from its field's own stock."""
COMMON = 0.25
"""A term that this share of the fields have says nothing."""
EVIDENT = 0.25
"""From this fit on, a field is named as recognised."""


class Clues(NamedTuple):
    """Terms of a schema."""

    terms: Array
    table: Array
    weight: Array

    def __add__(self, other: object) -> "Clues":
        assert isinstance(other, Clues)
        return Clues(*map(np.append, self, other))


class Recognition(NamedTuple):
    fits: Array
    """[field]: the log of how much likelier it makes the schema's terms than all fields together, for each name."""
    weights: Array
    """[field]: 1 for the best, and 0 for most."""
    table_fits: Array
    """[table, field]"""
    hidden: Array
    """[field]: whether it is left out, to measure what the others are worth."""

    @property
    def field_of_table(self) -> Array:
        return np.asarray(self.table_fits.argmax(1))

    def titles(self, fields: Fields, names: int) -> tuple[str, ...]:
        """Of the fields that stand out. Everyday names fit many fields alike, and a few names fit some by chance."""
        order = (-self.fits).argsort()
        best, least = order[:3].tolist(), max(EVIDENT + 8 / names, 2 * self.fits[order[: LEANED_ON * 2][-1]])
        named = (fields.all[i].title for i in best if self.fits[i] >= least and self.weights[i] > 0.5)
        return tuple(filter(None, named))


def recognise(fields: Fields, clues: Clues, tables: int, likeness: Array, hidden: Array) -> Recognition:
    """`likeness` is what the user's own words say for each field."""
    terms, term_of_clue = distinct(clues.terms)
    unheard = hidden | (np.arange(len(hidden)) == CORPUS)
    asked, field, count = fields.postings(terms, unheard)
    rate = count**0.5 / (fields.sizes[field] + 200)
    spread = np.bincount(asked, minlength=len(terms))
    lift = np.log1p(OWN_SHARE * rate / (np.bincount(asked, rate)[asked] / len(hidden) + 1e-5))
    lift *= spread[asked] <= max(COMMON * len(hidden), 3)

    # A name that every table repeats counts little more than one that stands once.
    mass = np.bincount(term_of_clue, clues.weight, len(terms))
    mass = np.minimum(mass, mass**0.3)
    fits = np.bincount(field, lift * mass[asked], len(hidden)) / (mass.sum() / 4 + 6)
    fits += likeness * ~unheard * (0.5 * fits.max() + 0.3)

    told = np.flatnonzero(spread[term_of_clue] <= max(COMMON * len(hidden), 3))
    clue, posting = told[owners(spread[term_of_clue[told]])], members(spread, term_of_clue[told])
    cells = clues.table[clue] * len(hidden) + field[posting]
    own = np.bincount(cells, lift[posting] * clues.weight[clue], tables * len(hidden)).reshape(tables, -1)
    table_mass = np.bincount(clues.table, clues.weight, tables)[:, None] / 4
    table_fits = (own + 15 * fits) / (table_mass + 15)

    weights = (fits / (fits.max() + 1e-6)) ** SHARPNESS
    weights[(-weights).argsort()[LEANED_ON:]] = 0
    return Recognition(fits, weights * (weights > 0.01), table_fits, hidden)
