"""A corpus's Chinese headers, weighted by source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log

from nameguess.evaluation.labelled import LabelledTable
from nameguess.lexicon.chinese.script import has_chinese, name_in_comment
from nameguess.schema.table import Table
from nameguess.training.written import written_tables

WRITTEN, LABELS = "written", "labels"
FULL_WEIGHT_UP_TO = 2000
"""A source with more distinct names than this, like the API of one big company, counts for less per name."""
TRUSTED_WEIGHT = 2.0

Corpus = Sequence[tuple[str, Table]]


def with_additions(corpus: Iterable[tuple[str, Table]], labelled: Iterable[LabelledTable]) -> Corpus:
    """The corpus, the labels of labelled tables, and the model-written tables."""
    labels = (Table.from_rows("", [label for label in table.labels if label]) for table in labelled)
    return [*corpus, *((LABELS, table) for table in labels), *((WRITTEN, table) for table in written_tables("zh"))]


def chinese_names(table: Table) -> list[str]:
    """Its Chinese headers without their remarks."""
    return [*dict.fromkeys(filter(None, (name_in_comment(name) for name in table.names if has_chinese(name))))]


def name_weights(tables: Iterable[tuple[str, Sequence[str]]]) -> dict[str, float]:
    """A source that repeats a name in a thousand tables says little more than one that has it twice."""
    seen = Counter((source, name) for source, names in tables for name in names)
    sizes = Counter(source for source, _ in seen)
    weights: dict[str, float] = defaultdict(float)
    for (source, name), count in seen.items():
        share = TRUSTED_WEIGHT if source in (WRITTEN, LABELS) else min(FULL_WEIGHT_UP_TO / sizes[source], 1.0) ** 0.5
        weights[name] += share * (count**0.75 if source == WRITTEN else 1 + log(count))
    return weights
