"""Propose: each PinYin name's candidate labels, from the lattice and from what the schema itself spells out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from nameguess.expansion.chinese.teaching import LONGEST_NAME, ChineseTeaching
from nameguess.expansion.chinese.values import called_for
from nameguess.expansion.proposals import Proposal, TableProposal
from nameguess.lexicon.chinese.edges import reading
from nameguess.lexicon.chinese.lattice import ChineseLattice, Hint
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.script import has_chinese, name_in_comment
from nameguess.lexicon.lattice import Path
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.splitting import words
from nameguess.schema.table import Column, Table

NEARBY = -7.5
"""The least promise of a word from the table's name, or of one that the values call for."""
MARKER, SHARED_PREFIX, SHARED_LETTER = -1.0, -3.0, -4.0
"""The cost of leaving out `c_` or `tb_`; the `xs_` that most of a table's names have; and the F of `FXM`, `FNL`."""

_MARKED = re.compile("(?:[a-z]|tbl?|v[cw]|col|fld)_[a-z]{2}", re.IGNORECASE)


class ChineseProposer:
    def __init__(self, lexicon: ChineseLexicon, teaching: ChineseTeaching, lattice: ChineseLattice) -> None:
        self._lexicon, self._teaching = lexicon, teaching
        self._search = lru_cache(maxsize=2**14)(lattice.search)
        self._hints = lru_cache(maxsize=2**14)(self._word_hints)

    def propose(self, table: Table) -> TableProposal:
        """The table's name goes first, as one more column: it is evidence for the others, as they are for it."""
        heading = self._column(Column(name_in_comment(table.comment) or table.name), (), {})
        title = heading.paths[0].words
        prefixes = _shared_prefixes(table.names)
        return TableProposal(table, title, [heading, *(self._column(c, title, prefixes) for c in table.columns)])

    def _column(self, column: Column, title: Iterable[str], prefixes: Mapping[str, float]) -> Proposal:
        parts = name_pieces(column.name)
        letters = "".join(parts)
        if not parts or not letters.isascii() or len(letters) > LONGEST_NAME:
            meaning = self._lexicon.segment(column.name[:LONGEST_NAME]) if has_chinese(column.name) else ()
            readings = tuple(reading(word, (word,), Kind.FOREIGN, 0.0) for word in meaning)
            return Proposal(column, parts, [Path(0.0, readings)])

        nearby = (hint for word in [*title, *sorted(called_for(column, self._lexicon))] for hint in self._hints(word))
        hints: list[Hint] = [
            (i, hint) for hint in nearby for i in range(len(letters)) if letters.startswith(hint.short, i)
        ]
        hints += self._teaching.hints(letters)
        omissions = {prefix: cost for prefix, cost in prefixes.items() if prefix in (parts[0], letters[0])}
        if _MARKED.match(column.name):
            omissions[parts[0]] = MARKER
        hints += [(0, _omission(prefix, cost)) for prefix, cost in omissions.items() if prefix != letters]
        return Proposal(column, parts, self._search(parts, tuple(hints)))

    def _word_hints(self, word: str) -> list[Reading]:
        words = self._lexicon.words
        if len(word) < 2 or words.unigrams[words.id(word)] > NEARBY:
            return []
        return [reading(short, (word,), Kind.NEARBY, NEARBY) for short in sorted(self._lexicon.spellings(word))]


def name_pieces(name: str) -> tuple[str, ...]:
    """As in English, but a first small letter is no piece: Java turns `DWBH` into `dWBH`, and `ID` into `iD`."""
    return tuple(words(name[0].upper() + name[1:] if name[1:2].isupper() and name[2:3].upper() == name[2:3] else name))


@lru_cache(maxsize=2**10)
def _omission(prefix: str, cost: float) -> Reading:
    return reading(prefix, (), Kind.OMITTED, cost)


def _shared_prefixes(names: Sequence[str]) -> dict[str, float]:
    """The first piece that most names have, or the first letter that nearly all have before letters that differ."""
    split = [parts for parts in map(name_pieces, names) if parts]
    prefixes = {}
    for first, count in Counter(parts[0] for parts in split if len(parts) > 1).most_common(1):
        if count >= max(4, 0.75 * len(split)):
            prefixes[first] = SHARED_PREFIX
    seconds = defaultdict(list)
    for letters in map("".join, split):
        seconds[letters[0]].append(letters[1:2])
    for first, after in seconds.items():
        if len(after) >= 0.8 * len(split) and len(set(after)) >= max(3, len(after) ** 0.5):
            prefixes[first] = SHARED_LETTER
    return prefixes
