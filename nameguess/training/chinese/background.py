"""Running text and lists of terms, for the words and compounds that a corpus of headers lacks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from nameguess.errors import NameguessError, first_line
from nameguess.lexicon.chinese.script import HAN
from nameguess.lexicon.chinese.segmentation import segment
from nameguess.training.lexicon.ngrams import Name
from nameguess.training.storage import Location, files_under, reading

PROSE = 6.0
"""A common word that prose uses this many times as often as headers do is grammar, and ends a compound."""
LONGEST_COMPOUND = 4

_CLAUSE = re.compile(f"[{HAN}]{{2,}}")


def read_background(*folders: Location) -> Iterator[str]:
    """The lines of the UTF-8 files in some folders, gzipped or not."""
    for file in (file for folder in folders for file in files_under(folder)):
        try:
            with reading(file.url, "infer") as lines:
                yield from map(bytes.decode, lines)
        except (OSError, EOFError, ValueError) as error:
            raise NameguessError(f"{file.url}: cannot read it as text: {first_line(error)}") from error


def compounds(lines: Iterable[str], cutting: Mapping[str, float], header_words: Mapping[str, float]) -> Counter[Name]:
    """The runs of words that could be part of a column's name, each with the number of distinct clauses it is in."""
    clauses = [segment(clause, cutting) for clause in dict.fromkeys(c for line in lines for c in _CLAUSE.findall(line))]
    counts = Counter(word for clause in clauses for word in clause)
    scale = sum(header_words.values()) / (counts.total() + 1)
    grammar = {
        word
        for word, count in counts.items()
        if len(word) == 1 or (count > counts.total() / 2000 and count * scale > PROSE * header_words.get(word, 0.0))
    }
    found = (tuple(run) for clause in clauses for ends, run in groupby(clause, grammar.__contains__) if not ends)
    return Counter(run for run in found if len(run) <= LONGEST_COMPOUND)
