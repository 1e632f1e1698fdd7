"""A corpus's subjects as fields. Their headers are readable, so they teach words, and no short forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from nameguess.ranking.language import Language
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.knowledge.sources import Source, initials, labelled_table
from nameguess.training.pinyin.headers import corpus_tables

TABLES_PER_SUBJECT, MOST_SUBJECTS = 200, {"english": 110, "pinyin": 40}
NAMES = range(100, 1200)
"""A subject with fewer headers is left out. Of one with more, the commonest are taken."""
DIMENSIONS = 100


def corpus_sources(language: Language, corpus: Iterable[tuple[str, Table]]) -> list[Source]:
    """Clusters of tables, by k-means on their words. A Chinese header's name is its initials."""
    if is_chinese := language.name == "pinyin":
        tables = [[name for name in names if len(name) <= 8] for _, names in corpus_tables(corpus)]
    else:
        headers = ([name for name in map(words, table.names) if _is_plain(language, name)] for _, table in corpus)
        tables = [[*map(" ".join, names)] for names in headers]
    tables = [[*names] for names in sorted({tuple(sorted({*names})) for names in tables if len(names) > 3})]
    if (count := min(len(tables) // TABLES_PER_SUBJECT, MOST_SUBJECTS[language.name])) < 2:
        return []
    bags = TfidfVectorizer(analyzer=_pairs if is_chinese else _words, min_df=3, binary=True).fit_transform(tables)
    vectors = normalize(TruncatedSVD(min(DIMENSIONS, bags.shape[1] - 1), random_state=0).fit_transform(bags))
    subjects: dict[int, Counter[str]] = defaultdict(Counter)
    for subject, names in zip(
        KMeans(count, n_init=1, random_state=0).fit_predict(vectors).tolist(), tables, strict=True
    ):
        subjects[subject].update(names)
    kept = (
        [name for name, _ in seen.most_common(NAMES.stop)] for seen in subjects.values() if len(seen) >= NAMES.start
    )
    return [
        Source(
            f"corpus/{i}", "", "", [labelled_table("", [(initials(n) if is_chinese else n, n) for n in names])], False
        )
        for i, names in enumerate(kept)
    ]


def _is_plain(language: Language, name: Sequence[str]) -> bool:
    return 0 < len(name) < 6 and all(word in language.ngrams.ids for word in name)


def _words(names: Sequence[str]) -> list[str]:
    return " ".join(names).split()


def _pairs(names: Sequence[str]) -> list[str]:
    return [a + b for name in names for a, b in pairwise(name)]
