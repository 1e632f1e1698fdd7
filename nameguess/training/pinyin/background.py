"""Running text and lists of terms, for the words and compounds that a corpus of headers lacks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from nameguess.errors import NameguessError, first_line
from nameguess.jobs.storage import Location, files_under, reading
from nameguess.pinyin.script import HAN
from nameguess.pinyin.segmentation import Words, segment

PROSE = 2.5
"""A common word is grammar, and ends a compound, if prose uses it this much more than headers do, per character."""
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


def cut_clauses(lines: Iterable[str], cutting: Mapping[str, float]) -> list[Words]:
    """Each distinct clause, as words."""
    clauses = dict.fromkeys(clause for line in lines for clause in _CLAUSE.findall(line))
    return [segment(clause, cutting) for clause in clauses]


def compounds(clauses: Sequence[Words], header_words: Mapping[str, float]) -> Counter[Words]:
    """The runs of words that could be part of a column's name, each with the number of clauses it is in."""
    counts = Counter(word for clause in clauses for word in clause)
    scale, common = sum(header_words.values()) / (counts.total() + 1), max(counts.total() / 2000, 50)
    grammar = {
        word
        for word, count in counts.items()
        if (len(word) == 1 or count > common) and count * scale > PROSE * len(word) * header_words.get(word, 0.0)
    }
    found = (tuple(run) for clause in clauses for ends, run in groupby(clause, grammar.__contains__) if not ends)
    return Counter(run for run in found if len(run) <= LONGEST_COMPOUND)
