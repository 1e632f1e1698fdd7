"""Propose: the likeliest Chinese names behind some PinYin, by P(words) × P(letters | words).

Two initials spell hundreds of words, too many to try after every hypothesis. But a back-off model can only prefer a
word that it has seen in that context or one that is common anywhere, and both sets are small.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from nameguess.lexicon.chinese.edges import Bundle, Edges
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.lattice import Hypothesis, Path
from nameguess.lexicon.ngrams import END, START
from nameguess.lexicon.reading import Kind, Reading

WIDTH = 14
STEPS = 12
PATHS = 30
MARGIN = 10.0

Hint = tuple[int, Reading]
"""A reading that context vouches for, and the letter at which it starts."""


class ChineseLattice:
    def __init__(self, lexicon: ChineseLexicon) -> None:
        self._ngrams, self._edges = lexicon.ngrams, Edges(lexicon)
        self._after_word = lru_cache(maxsize=2**17)(self._best_after_word)

    def search(self, pieces: Sequence[str], hints: Sequence[Hint] = ()) -> list[Path]:
        """The best paths through lower-case `pieces`. A hint without words lets a prefix be left out."""
        edges, ngrams = self._edges.leaving(pieces), self._ngrams
        arrived: list[list[Hypothesis]] = [[(0.0, START, START, ())], *([] for _ in edges)]
        best = [0.0] + [-1e9] * len(edges)
        for start, bundles in enumerate(edges):
            hinted = [reading for at, reading in hints if at == start]
            for score, second_last, last, readings in _distinct(arrived[start], WIDTH):
                trigrams, to_bigrams = ngrams.row(second_last, last)
                for bundle in bundles:
                    end, by_token = start + bundle.length, bundle.by_token
                    seen = trigrams.keys() & by_token.keys() if last != START else ()
                    for token in sorted(seen):
                        total = score + trigrams[token] + by_token[token].cost
                        arrived[end].append((total, last, token, (*readings, by_token[token])))
                        best[end] = max(best[end], total)
                    base = score + to_bigrams if last != START else score
                    for step, token, reading in self._after_word(last, bundle):
                        if (total := base + step) > best[end]:
                            best[end] = total
                        elif total < best[end] - MARGIN:
                            break
                        if token not in seen:
                            arrived[end].append((total, last, token, (*readings, reading)))
                for reading in hinted:
                    tokens = (second_last, last, *reading.tokens)
                    total = score + reading.cost + (ngrams.log_probability(*tokens[:3]) if reading.words else 0.0)
                    arrived[start + len(reading.short)].append((total, tokens[-2], tokens[-1], (*readings, reading)))
        ended = [(score + ngrams.log_probability(a, b, END), a, b, readings) for score, a, b, readings in _top(arrived[-1])]
        return [Path(score, readings) for score, _, _, readings in _distinct(ended, PATHS)]

    def _best_after_word(self, last: str, bundle: Bundle) -> list[tuple[float, str, Reading]]:
        """The bundle's best readings by the bigrams. A name's first word is scored in full, and has more choice."""
        bigrams, to_unigrams = self._ngrams.row(last)
        count = PATHS if last == START else STEPS
        tokens = bigrams.keys() & bundle.by_token.keys() | {reading.tokens[0] for reading in bundle.ranked[:count]}
        steps = []
        for token in tokens:
            reading = bundle.by_token[token]
            if last == START:
                step = self._ngrams.log_probability(START, START, token)
            else:
                step = bigrams.get(token) or to_unigrams + reading.unigram
            steps.append((step + reading.cost, token, reading))
        return sorted(steps, reverse=True)[:count]


def _top(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses, key=itemgetter(0), reverse=True)[: 4 * PATHS]


def _distinct(hypotheses: list[Hypothesis], count: int) -> list[Hypothesis]:
    """The best way to each of the best few texts."""
    hypotheses.sort(key=itemgetter(0), reverse=True)
    best: dict[str, Hypothesis] = {}
    for hypothesis in hypotheses:
        if len(best) == count or hypothesis[0] < hypotheses[0][0] - MARGIN:
            break
        best.setdefault("".join([word for reading in hypothesis[3] for word in reading.words]), hypothesis)
    return list(best.values())
