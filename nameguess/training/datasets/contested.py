"""Real names whose right label the ranker finds but doubts, with its rivals. A judge is tuned on these."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nameguess.evaluation.labelled import LabelledTable
from nameguess.evaluation.metrics import exact_match
from nameguess.expansion.judge import contenders_of
from nameguess.ranking.ranker import Ranker
from nameguess.training.knowledge.sources import SHORT_FORMS, Source
from nameguess.training.weights.ranking import instructive

RANKED_COLUMNS = 1000
"""Of each source."""


def contested_tables(sources: Sequence[Source], unaware: Ranker, most: int) -> Iterator[LabelledTable]:
    """About `most` columns, in equal shares from the sources, of which the ranker has learned nothing."""
    for source in sources:
        tables = [each for each in source.tables if each.table.name not in (SHORT_FORMS, "")] or source.tables
        tables = tables[:: 1 + sum(len(each.labels) for each in tables) // RANKED_COLUMNS]
        ranking = unaware.rank([each.table for each in tables])
        texts = ([*map(ranking.candidates.text, paths)] for paths in contenders_of(ranking).values())
        wanted, seen = -(-most // len(sources)), set[str]()
        for each in (instructive(table, unaware.language, not source.is_ours) for table in tables):
            rivals = []
            for name, label, found in zip(each.table.names, each.labels, texts, strict=False):
                wrong = tuple(text for text in found if label and not exact_match(text, label))
                rivals.append(wrong if len(wrong) < len(found) and name not in seen and len(seen) < wanted else ())
                seen.update([name] * bool(rivals[-1]))
            if any(rivals):
                labels = tuple(label if some else None for label, some in zip(each.labels, rivals, strict=True))
                yield replace(each, labels=labels, rivals=tuple(rivals))
