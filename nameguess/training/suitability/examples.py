"""Each word of the readable headers, with all that surrounds it."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nameguess.english.suitability import Meanings, Numbers
from nameguess.ranking.ngrams import END, NUMBER, START, UNKNOWN
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.english.channel import SIGNS, lookup_pairs
from nameguess.training.english.headers import SOURCE_WEIGHTS, is_instructive, token_reader
from nameguess.training.ngrams import Name

MOST_COLUMNS = 40
"""Of one table."""
MOST_REPEATS = 3
"""Of one name in one source."""


@dataclass(frozen=True)
class Examples:
    places: Numbers
    """A row for each word: the word before, the word itself, the word after, and its column's number."""
    around: NDArray[np.float16]
    """By column."""


def gather_examples(tables: Iterable[tuple[str, Table]], meanings: Meanings, max_columns: int, seed: int) -> Examples:
    read, chance = token_reader(meanings.numbers, {**lookup_pairs(), **SIGNS}), random.Random(seed)
    seen: Counter[tuple[str, Name]] = Counter()
    places: list[tuple[int, ...]] = []
    around: list[NDArray[np.float16]] = []
    for source, table in tables:
        names = [read(words(name)) for name in table.names]
        chosen: list[int] = []
        for i in chance.sample(range(len(names)), min(len(names), MOST_COLUMNS)):
            seen[source, names[i]] += 1
            if is_instructive(names[i]) and seen[source, names[i]] <= MOST_REPEATS:
                padded = [*map(meanings.number, (START, *names[i], END))]
                column, inner = len(around) + len(chosen), enumerate(names[i])
                found = [(*padded[j : j + 3], column) for j, word in inner if word not in (NUMBER, UNKNOWN)]
                places += found * round(SOURCE_WEIGHTS.get(source, 1))
                chosen.append(i)
        if chosen:
            own, titles = meanings.gists(names), meanings.gists([read(words(table.name))]).repeat(len(chosen), 0)
            columns = [table.columns[i] for i in chosen]
            around.extend(meanings.surroundings(own.sum(0) - own[chosen], titles, columns).astype(np.float16))
        if len(around) >= max_columns:
            break
    return Examples(np.array(places, np.intp), np.array(around))
