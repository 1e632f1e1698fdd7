"""Given a name and its label, find which letters stand for which words."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, groupby
from math import inf

from nameguess.ranking.readings import Link
from nameguess.rules.lookups import abbreviations, non_subsequences

LONGEST = 24
"""Names and labels of more words than this are not aligned."""
SMALL_WORDS = frozenset(
    ["of", "and", "to", "or", "in", "for", "per", "on", "by", "at", "the", "a", "an", "with", "from", "as", "vs"]
)
CONVENTION = 4
"""Letters that spell nothing may stand for up to so many words, as `kunnr` does."""

_JOIN, _SPARE_WORD, _SPARE_SMALL_WORD, _SPARE_PIECE, _SPARE_LETTER = -1.0, -4.5, -1.0, -5.0, -1.5


def align(pieces: Sequence[str], words: Sequence[str]) -> list[Link]:
    """The likeliest links, in order. Both arguments are lower case."""
    if len(pieces) == len(words) and all(shortening(*pair) > -inf for pair in zip(pieces, words, strict=True)):
        return [*map(Link, pieces, words)]
    if len(pieces) == 1 and pieces[0] == "".join(word[0] for word in words):
        return [Link(pieces[0], " ".join(words))]
    links = best_links(pieces, words)[1]
    if len(words) <= len(pieces) + CONVENTION - 1:
        links = [*_with_conventions(links)]
    return [*_with_acronyms(links, {*accumulate(map(len, pieces))})]


def best_links(pieces: Sequence[str], words: Sequence[str]) -> tuple[float, Sequence[Link]]:
    """Roughly log P(pieces | words), and the links of one word each."""
    if max(len(pieces), len(words)) > LONGEST or sum(map(len, pieces)) > 4 * LONGEST:
        return _SPARE_WORD * LONGEST, [Link("".join(pieces), ""), *(Link("", word) for word in words)]
    joins = [_JOIN * (3 if len(piece) > 2 and piece in abbreviations() else 1) for piece in pieces]
    rests = [(p[i:], join * (i > 0)) for p, join in zip(pieces, joins, strict=True) for i in range(len(p))] + [("", 0)]
    best: list[dict[int, tuple[float, tuple[Link, ...]]]] = [{} for _ in rests]
    best[0][0] = 0.0, ()
    for at, (rest, join) in enumerate(rests):
        for done in range(len(words) + 1) if best[at] else ():
            if done in best[at]:
                score, links = best[at][done]
                for link, cost in _links(rest, join, words[done] if done < len(words) else ""):
                    reached, count = best[at + len(link.letters)], done + bool(link.phrase)
                    if score + cost > reached.get(count, (-inf,))[0]:
                        reached[count] = score + cost, (*links, link)
    return best[-1][len(words)]


def shortening(letters: str, word: str) -> float:
    """How plainly the letters stand for the word: 0 for the word itself, and less for each gap."""
    if letters == word or (letters, word) in _conventional():
        return 0.0
    if (letters[0] != word[0] and not (letters[0] == "x" and word.startswith("ex"))) or not word.isalpha():
        return -inf
    at, gaps = 0, 0.0
    for letter in letters:
        if (found := word.find(letter, at)) < 0:
            return -inf
        at, gaps = found + 1, gaps + bool(word[at:found].strip("aeiou")) + 0.3 * (found > at)
    return -0.7 * gaps - (2.0 if len(letters) == 1 else 1.0)


@lru_cache(maxsize=2**16)
def _links(rest: str, join: float, word: str) -> list[tuple[Link, float]]:
    """The links that may begin the rest of a piece. `join` is what starting there costs: 0 at the piece's start."""
    links = []
    if rest:
        links.append((Link(rest, ""), _SPARE_PIECE * (2.5 if join else 1) + _SPARE_LETTER * len(rest)))
    if len(rest) > 4 and not join:  # a table's prefix
        links.append((Link(rest[:2], ""), 2 * _SPARE_PIECE))
    if word:
        links.append((Link("", word), _SPARE_SMALL_WORD if word in SMALL_WORDS else _SPARE_WORD))
        for size in range(1, min(len(rest), len(word)) + 1):
            if (cost := shortening(rest[:size], word)) > -inf:
                links.append((Link(rest[:size], word), cost + join))
    return links


def _with_conventions(links: Sequence[Link]) -> Iterator[Link]:
    """Letters without words stand for the spare words beside them, unless they have a usual meaning."""
    for matched, group in groupby(links, all):
        run = [*group]
        letters, words = "".join(link.letters for link in run), [link.phrase for link in run if link.phrase]
        is_opaque = len(run) == len(links) or (len(letters) > 2 and letters not in abbreviations())
        is_convention = not matched and is_opaque and letters.isalpha() and 0 < len(words) <= CONVENTION
        yield from [Link(letters, " ".join(words))] if is_convention else run


def _with_acronyms(links: Sequence[Link], ends: set[int]) -> Iterator[Link]:
    """Initials in a row, within one piece, are one link."""
    run: list[Link] = []
    for link, end in zip([*links, Link("..", "")], [*accumulate(len(link.letters) for link in links), 0], strict=True):
        is_initial = len(link.letters) == 1 and link.letters.isalpha() and bool(link.phrase)
        if joins := is_initial or (bool(run) and not link.letters and link.phrase in SMALL_WORDS):
            run.append(link)
        if run and (not joins or end in ends):
            last = max(i for i, each in enumerate(run) if each.letters) + 1
            yield Link("".join(each.letters for each in run), " ".join(each.phrase for each in run[:last]))
            yield from run[last:]
            run = []
        if not joins and link.letters != "..":
            yield link


@cache
def _conventional() -> set[tuple[str, str]]:
    return {(short, word) for short, word, _ in non_subsequences()}
