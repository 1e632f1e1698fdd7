"""What a glossary and a schema's comments teach about the names that they do not cover."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from nameguess.ranking.arrays import Tally
from nameguess.ranking.language import Language
from nameguess.ranking.readings import Link
from nameguess.ranking.terms import READING, Paths, hashes, term

Examples = Sequence[tuple[str, str]]
"""Names with the labels that people gave them."""

MEANINGS = 6
COMMON = 8000
"""So many of the lexicon's words are common ones."""
SPARE_WORDS = 2
"""A label with more words than this that no letters stand for is a description, and those words teach nothing."""


class Teaching:
    """From `CUST_BAL → Customer Balance`: that `bal` is balance, and that the schema speaks of customer balances.

    One rule makes a glossary win: a piece in `binding` has no reading but those listed there.
    """

    def __init__(self, language: Language, examples: Examples = ()) -> None:
        self.spellings: dict[str, str] = {}
        """Words that the team writes in its own letter case, like `eBay`."""
        self.stated: set[Link] = set()
        """The short forms that an entry defines outright."""
        aligned, used = [], defaultdict(list)
        for name, label in sorted({*examples}):
            pieces, links = language.pieces(name), language.align(name, label)
            if not any(all(link) for link in links) or not name.isascii():
                continue
            if sum(len(link.phrase.split()) for link in links if not link.letters) > SPARE_WORDS:
                links = [link for link in links if link.letters]
            aligned.append(links)
            self.spellings |= _own_spellings(language, label)
            for link in _by_piece(pieces, links):
                if language.is_binding(link, len(pieces) == 1):
                    used[link.letters].append(link.phrase)
                    self.stated.update([link] * (len(pieces) == 1))
        self.binding = {piece: _commonest(phrases) for piece, phrases in used.items()}
        forms = defaultdict(list)
        for link in (link for links in aligned for link in lessons(language, links)):
            forms[link.letters].append(link.phrase)
        self.short_forms = {letters: _commonest(phrases) for letters, phrases in forms.items()}
        self.stock = defaultdict[str, list[str]](list)
        for links in aligned:
            self.stock["".join(link.letters for link in links)].append(joined(links).phrase)
        self.size, self.counts = len(aligned), count_terms(language, aligned)


def count_terms(language: Language, aligned: Sequence[Sequence[Link]], without: Sequence[str] = ()) -> Tally:
    """How often each term stands in some aligned names. `without` names kinds of `Terms`."""
    terms = Paths.of(language, aligned).terms._asdict()
    runs = Paths.of(language, [[run] for links in aligned for run in lessons(language, links) if run not in links])
    readings = term(READING, hashes(link.letters for link in runs.links), runs.phrases.hashes)[runs.link_of_step]
    return Tally(np.concatenate([readings, *(some for kind, some in terms.items() if kind not in without)]))


def lessons(language: Language, links: Sequence[Link]) -> Iterator[Link]:
    """The readings that other names may have too."""
    for start in range(len(links)):
        for end in range(start + 1, min(start + language.longest_lesson, len(links)) + 1):
            run = links[start:end]
            if all(run[0]) and all(run[-1]) and not any(link.letters.isdigit() for link in run):
                yield joined(run)


def joined(links: Sequence[Link]) -> Link:
    return Link("".join(link.letters for link in links), " ".join(link.phrase for link in links if link.phrase))


def _by_piece(pieces: Sequence[str], links: Sequence[Link]) -> Iterator[Link]:
    """Each piece that has words for all its letters."""
    ends, at, run = {*accumulate(map(len, pieces))}, 0, list[Link]()
    for link in links:
        if link.letters or run:
            run.append(link)
        at += len(link.letters)
        if at in ends and run:
            if all(link.phrase for link in run) and joined(run).letters in pieces:
                yield joined(run)
            run = []


def _commonest(phrases: list[str]) -> list[str]:
    return sorted(dict.fromkeys(phrases), key=phrases.count, reverse=True)[:MEANINGS]


def _own_spellings(language: Language, label: str) -> dict[str, str]:
    """Capitals say nothing about a common word, nor does a label that is in capitals throughout."""
    words: Iterable[str] = () if label.isupper() else label.split()
    odd = (word for word in words if word.isalnum() and word[1:] != word[1:].lower())
    return {w.lower(): w for w in odd if not w.isupper() or language.ngrams.ids.get(w.lower(), COMMON) >= COMMON}
