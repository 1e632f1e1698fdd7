"""Count the terms of each field, as `ranking.fields` reads them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import marisa_trie
import numpy as np

from nameguess.errors import NameguessError
from nameguess.ranking.arrays import Tally
from nameguess.ranking.fields import COUNTS, LIST, MOST_FIELDS, READINGS, Field, reading_keys, save_postings
from nameguess.ranking.language import Language
from nameguess.ranking.readings import Link
from nameguess.ranking.teaching import count_terms, joined, lessons
from nameguess.ranking.terms import Paths
from nameguess.training.knowledge.sources import Source, is_spelled_out

_OF_WHOLE_NAMES = {"english": ["names", "stock", "labels"], "pinyin": ["labels"]}
"""The terms that a subject of the corpus, which has no title, does without."""


def build_fields(
    language: Language, sources: Sequence[Source], headers: Mapping[str, float], target: Path
) -> dict[str, int]:
    """`headers` holds the corpus's whole headers, as phrases, with their weights."""
    if len(sources) >= MOST_FIELDS:
        raise NameguessError(f"there are {len(sources):,} fields of one language, and the limit is {MOST_FIELDS - 1:,}")
    labels = Paths.of(language, [[Link("", header)] for header in headers]).terms.labels
    fields, tallies, keys = [Field("", "", "", 0)], [Tally(labels, np.array([*headers.values()]))], set[str]()
    unused = ["triples"] if language.atom_ngrams is language.ngrams else []
    for number, source in enumerate(sources, 1):
        pairs = [pair for pair in source.pairs if source.is_ours or is_spelled_out(language, pair[1])]
        aligned = [*dict.fromkeys(tuple(language.align(*pair)) for pair in pairs)]
        aligned = [links for links in aligned if joined(links).phrase and joined(links).letters.isascii()]
        fields.append(Field(source.key, source.title, source.keywords, len(aligned)))
        tallies.append(
            count_terms(language, aligned, unused if source.title else [*unused, *_OF_WHOLE_NAMES[language.name]])
        )
        seen = Counter(link for links in aligned for link in lessons(language, links))
        forms = (link for link, count in seen.items() if _is_worth_storing(language, link, count, source.is_ours))
        keys.update(reading_keys(number, forms, map(joined, aligned) if source.is_ours else ()))

    terms = np.concatenate([tally.keys for tally in tallies])
    codes = (COUNTS.searchsorted(tally.amounts).clip(1, 63) + 64 * i for i, tally in enumerate(tallies))
    target.mkdir(parents=True, exist_ok=True)
    save_postings(target, terms, np.concatenate([*codes]))
    marisa_trie.Trie(sorted(keys)).save(str(target / READINGS))
    (target / LIST).write_text(json.dumps(fields, ensure_ascii=False).replace("], ", "],\n") + "\n", "utf-8")
    return {"fields": len(sources), "names": sum(field.size for field in fields)}


def _is_worth_storing(language: Language, link: Link, count: int, is_ours: bool) -> bool:
    """The lexicon has its own words already. A phrase that stands once is no more than a name's label."""
    if link.letters == link.phrase:
        return link.phrase not in language.ngrams.ids
    return count > 1 or " " not in link.phrase or (is_ours and language.longest_lesson == 1)
