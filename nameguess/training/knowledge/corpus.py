"""The sources of a Chinese corpus as fields. Their headers are labels, whose names are their initials."""

from collections import defaultdict
from collections.abc import Iterable

from nameguess.schema.table import Table
from nameguess.training.knowledge.sources import Source, initials, labelled_table
from nameguess.training.pinyin.headers import corpus_tables

NAMES = range(200, 2000)
"""A smaller source shows no subject. Of a larger one, so many headers are taken."""
LONGEST = 8


def corpus_sources(corpus: Iterable[tuple[str, Table]]) -> list[Source]:
    headers: dict[str, dict[str, None]] = defaultdict(dict)
    for source, names in corpus_tables(corpus):
        headers[source].update(dict.fromkeys(name for name in names if len(name) <= LONGEST))
    kept = {source: [*names][: NAMES.stop] for source, names in sorted(headers.items()) if len(names) >= NAMES.start}
    return [
        Source(f"corpus/{source}", source, "", [labelled_table("", [(initials(n), n) for n in names])], is_ours=False)
        for source, names in kept.items()
    ]
