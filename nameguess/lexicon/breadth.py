"""How far the lattice's search strays from the likeliest path. Margins are log-probabilities."""

from typing import NamedTuple


class Breadth(NamedTuple):
    width: int
    """The hypotheses that go on from each letter."""
    tail: int
    """Those beyond the width, up to this many, go on only with a word that has been seen after theirs."""
    paths: int
    shortlist: int
    """Of the paths, those that are kept once they have been weighed."""
    margin: float
    """How far a hypothesis, or a reading of a whole piece, may be behind the best."""
    split_margin: float
    """The same, for a reading of only part of a piece."""


QUICK = Breadth(width=10, tail=30, paths=20, shortlist=10, margin=9.0, split_margin=7.0)
THOROUGH = Breadth(width=25, tail=75, paths=90, shortlist=30, margin=14.0, split_margin=11.0)
"""Three times the time, which is little beside a language model's."""
