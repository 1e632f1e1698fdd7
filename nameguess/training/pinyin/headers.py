"""A corpus's Chinese headers, weighted by source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

from nameguess.evaluation.labelled import LabelledTable
from nameguess.pinyin.script import has_chinese, name_in_comment
from nameguess.schema.table import Table
from nameguess.training.written import written_tables

WRITTEN, LABELS = "written", "labels"
FULL_WEIGHT_UP_TO = 2000
"""A source with more distinct names than this, like the API of one big company, counts for less per name."""
TRUSTED_WEIGHT = 2.0
SENTENCE_WEIGHT = 0.3
"""What a comment counts for that reads like a sentence, as nobody would spell it in a name."""

_GRAMMAR = frozenset("的了该此请如则为将若")


class ChineseTable(NamedTuple):
    source: str
    names: list[str]
    """Its title and headers, if they are Chinese, without their remarks."""


def chinese_tables(corpus: Iterable[tuple[str, Table]], labelled: Iterable[LabelledTable]) -> list[ChineseTable]:
    """Those of the corpus, the labels of labelled tables, and the model-written tables."""
    tables = [
        *((LABELS, [*filter(None, table.labels)]) for table in labelled),
        *((WRITTEN, [table.name, *table.names]) for table in written_tables("zh")),
    ]
    return [*corpus_tables(corpus), *_cleaned(tables)]


def corpus_tables(corpus: Iterable[tuple[str, Table]]) -> list[ChineseTable]:
    return _cleaned((source, [table.name, *table.names]) for source, table in corpus)


def _cleaned(tables: Iterable[tuple[str, list[str]]]) -> list[ChineseTable]:
    cleaned = ((source, map(name_in_comment, filter(has_chinese, names))) for source, names in tables)
    return [ChineseTable(source, kept) for source, names in cleaned if (kept := [*dict.fromkeys(filter(None, names))])]


def name_weights(tables: Sequence[ChineseTable]) -> dict[str, float]:
    """A source that repeats a name in a thousand tables says little more than one that has it twice."""
    seen = Counter((source, name) for source, names in tables for name in names)
    sizes = Counter(source for source, _ in seen)
    weights: dict[str, float] = defaultdict(float)
    for (source, name), count in seen.items():
        if source in (WRITTEN, LABELS):
            weights[name] += TRUSTED_WEIGHT * count**0.75
        else:
            share = min(FULL_WEIGHT_UP_TO / sizes[source], 1.0) ** 0.5
            weights[name] += share * (1 + log(count)) * (1.0 if _GRAMMAR.isdisjoint(name) else SENTENCE_WEIGHT)
    return weights
