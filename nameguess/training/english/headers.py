"""A corpus's headers as the sentences of a language model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from math import log

from nameguess.evaluation.labelled import LabelledTable
from nameguess.ranking.ngrams import NUMBER, UNKNOWN
from nameguess.ranking.values import value_kind
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.english.channel import Link
from nameguess.training.ngrams import Name
from nameguess.training.written import written_tables

LONGEST_NAME = 9
SOURCE_WEIGHTS = {"written": 2.0, "labels": 2.0, "socrata_us": 2.0}
"""Sources that are closest to the names that users bring count double."""


def all_tables(corpus: Iterable[tuple[str, Table]], labelled: Iterable[LabelledTable]) -> Iterator[tuple[str, Table]]:
    """The model-written tables, the labels as headers, and the corpus, each with the name of its source."""
    yield from (("written", table) for table in written_tables())
    for each in labelled:
        pairs = zip(each.table.columns, each.labels, strict=True)
        yield (
            "labels",
            Table(
                "",
                tuple(replace(column, name=label or "") for column, label in pairs if 0 < len(words(label or "")) < 8),
            ),
        )
    yield from corpus


class Headers:
    def __init__(self, corpus: Iterable[tuple[str, Table]]) -> None:
        self._tables = [
            (source, [(tuple(words(c.name)), value_kind(c)) for c in table.columns]) for source, table in corpus
        ]
        self._tokens: dict[Name, Name] = {}

    def word_counts(self) -> Counter[str]:
        """In how many distinct names each string stands."""
        return Counter(word for name in self._names() for word in set(name))

    def read_as_tokens(self, vocabulary: Container[str], conventions: Mapping[Link, float]) -> None:
        read = token_reader(vocabulary, conventions)
        self._tokens = {name: read(name) for name in self._names()}

    def weights(self) -> dict[Name, float]:
        """A source that repeats a name in a thousand tables says little more than one that has it twice."""
        seen = Counter((source, self._tokens[name]) for source, columns in self._tables for name, _ in columns)
        weights: dict[Name, float] = defaultdict(float)
        for (source, name), count in sorted(seen.items()):
            if is_instructive(name):
                weights[name] += SOURCE_WEIGHTS.get(source, 1.0) * (1 + log(count))
        return weights

    def with_value_kinds(self) -> Iterator[tuple[Name, int]]:
        return ((self._tokens[name], kind) for _, columns in self._tables for name, kind in columns if kind is not None)

    def _names(self) -> set[Name]:
        return {name for _, columns in self._tables for name, _ in columns}


def token_reader(vocabulary: Container[str], conventions: Mapping[Link, float]) -> Callable[[Iterable[str]], Name]:
    """It spells out the short forms that have one usual reading (`amt`, `#`); the others become unknown words."""
    readings: dict[str, dict[str, float]] = defaultdict(dict)
    for (short, full), count in conventions.items():
        readings[short][full] = count
    usual = {
        short: full.split()
        for short, counts in readings.items()
        for full, count in counts.items()
        if count >= max(2.0, 0.6 * sum(counts.values())) and (short not in vocabulary or short == "no")
    }

    def tokens(word: str) -> list[str]:
        return usual.get(word) or [NUMBER if word[0].isdigit() else word if word in vocabulary else UNKNOWN]

    return lambda name: tuple(token for word in name for token in tokens(word))


def is_instructive(name: Name) -> bool:
    return 0 < len(name) <= LONGEST_NAME and 2 * name.count(UNKNOWN) <= len(name)
