"""The ways in which text ties a full form, X, to its abbreviation, Y."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from nameguess.abbreviation.search.results import folded

PUBLISHED = ("X(Y)", "X(简称Y)", "X(以下简称Y)", "X简称Y", "Y-X", "Y(X)", "Y和X是同义词", "Y是X的简称")
"""The paper's, which a small corpus may have too few of to mine."""

_NGRAMS = range(2, 8)
_KEPT = 10
_SHORT = r"([^\W_]{1,12})"


def marked(snippet: str, full: str, short: str) -> str:
    """The folded snippet with X and Y for the two, so that a Y is never just part of an X."""
    return folded(snippet).replace(folded(full), "X").replace(folded(short), "Y")


def is_forward(pattern: str) -> bool:
    return pattern.index("X") < pattern.index("Y")


def mine_patterns(snippets_of_pairs: Iterable[Sequence[str]]) -> list[str]:
    """The paper's algorithm 1, on each known pair's marked snippets. A pair counts once for each n-gram."""
    counts: Counter[str] = Counter()
    for snippets in snippets_of_pairs:
        grams = {text[start : start + n] for text in snippets for n in _NGRAMS for start in range(len(text))}
        counts.update(sorted(gram for gram in grams if gram.count("X") == gram.count("Y") == 1 and "。" not in gram))
    common = [pattern for pattern, count in counts.most_common() if count > 1]
    return [p for forward in (True, False) for p in [p for p in common if is_forward(p) == forward][:_KEPT]]


def stated_in(snippets: Iterable[str], full: str) -> Counter[str]:
    """The abbreviations that snippets give in so many words.

    Not those of a longer name, nor those that hold only "below", such as 以下简称甲方 or 以下简称公司.
    """
    stated, full = Counter[str](), folded(full)
    for text in (folded(snippet).replace(full, "X") for snippet in snippets):
        found = re.findall(rf"([^\W_]?)X[(,]?(以?下文?)?(?:通常|一般|中文)?简称[为作:]?{_SHORT}(?![^\W_])", text)
        found += re.findall(rf"(?<![^\W_])()(){_SHORT}是X的简称", text)
        for before, below, short in found:
            is_cut = all(short.count(character) <= full.count(character) for character in short)
            is_local = below and full.endswith(short)
            if len(short) < len(full) and "X" not in short and not is_local and (is_cut or not (before or below)):
                stated[short.upper()] += 1
    return stated
