"""Index the terms of a corpus's tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.terms import CHARACTER, Tally, Words, places_in, terms

FEWEST_COLUMNS = 6
LEAST_WEIGHT = 0.5
COMMON = 600
"""A term that is in more tables than this says nothing about a table's subject."""
MOST_TABLES = 2**16


def index_tables(tables: Iterable[Sequence[Words]], weights: Mapping[Words, float]) -> dict[str, NDArray[Any]]:
    """The arrays that `Memory` reads. They hold hashes, so the corpus's text cannot be read back from them.

    Characters get a weight too, but are too ambiguous to tell a table's subject.
    """
    owners, found = terms(list(weights))
    totals = Tally(found, np.array([*weights.values()])[owners])
    kept = totals.amounts >= LEAST_WEIGHT
    distinct = dict.fromkeys(tuple(sorted(table)) for table in tables if len(table) >= FEWEST_COLUMNS)
    known = Tally(totals.terms[kept], totals.amounts[kept])
    rows = [np.unique(places_in(known.terms, some[some & 3 != CHARACTER])) for _, some in map(terms, distinct)]
    rows = sorted(rows, key=len)[-MOST_TABLES:]
    row, table = np.concatenate(rows), np.arange(len(rows)).repeat([*map(len, rows)])
    sizes = np.bincount(row, minlength=len(known.terms))
    sizes[0] = sizes[sizes > COMMON] = 0
    order = row.argsort(kind="stable")
    return {
        "term_gaps": np.diff(known.terms, prepend=np.uint32(0)),
        "weights": ((2 * known.amounts).round() / 2).clip(max=6e4).astype(np.float16),
        "sizes": sizes.astype(np.uint16),
        "document_gaps": np.diff(table[order][sizes[row[order]] > 0], prepend=0).astype(np.uint16),
    }
