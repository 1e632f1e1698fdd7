"""Index the terms of a corpus's tables."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.memory import COMMON, term_hashes, terms
from nameguess.training.lexicon.ngrams import Name

FEWEST_COLUMNS = 6
MOST_TABLES = 2**16


def index_terms(tables: Iterable[Iterable[Name]], weights: Mapping[Name, float]) -> dict[str, NDArray[Any]]:
    """The arrays that `Memory` reads. They hold hashes, so the corpus's text cannot be read back from them."""
    totals: dict[tuple[int, str], float] = defaultdict(float)
    for name, weight in weights.items():
        for term in terms(name):
            totals[term] += weight
    holders: dict[tuple[int, str], list[int]] = defaultdict(list)
    distinct = sorted({tuple(sorted(table)) for table in tables}, key=lambda table: (-len(table), table))
    for number, table in enumerate(table for table in distinct[:MOST_TABLES] if len(table) >= FEWEST_COLUMNS):
        for term in {term for name in table for term in terms(name)}:
            holders[term].append(number)

    kept = [term for term, total in totals.items() if total >= 0.5]
    by_hash = dict(zip(term_hashes(kept).tolist(), kept, strict=True))
    hashes = sorted(by_hash.keys() - {0})
    postings = [[], *(found if len(found := holders[by_hash[h]]) <= COMMON else [] for h in hashes)]
    return {
        "term_gaps": np.diff([0, 0, *hashes]).astype(np.uint32),
        "term_weights": np.array([0.0, *(min(round(totals[by_hash[h]] * 2) / 2, 6e4) for h in hashes)], np.float16),
        "term_tables": np.array([len(found) for found in postings], np.uint16),
        "tables": np.array([number for found in postings for number in found], np.uint16),
    }
