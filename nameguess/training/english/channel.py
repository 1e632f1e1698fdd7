"""Learn P(short form | word): the conventions that pairs show, on top of a model of how any word is shortened."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import exp, log
from string import ascii_lowercase

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from nameguess.ranking.readings import Kind
from nameguess.rules.lookups import abbreviations, acronyms, non_subsequences
from nameguess.training.english.shortening import Shortening, choices, features

Link = tuple[str, str]
Pairs = Mapping[Link, float]
"""(short form, word or phrase), with how much each counts."""

SIGNS = {("#", "number"): 3.0, ("%", "percent"): 6.0, ("%", "percentage"): 0.5, ("&", "and"): 3.0}
FILLERS = ("of", "and", "to", "or", "in", "for", "per", "on", "by", "at")
LEAST_INVENTED = 0.4
"""However many conventional forms a word has, this share of its short forms is made up on the spot."""
PRIOR_PAIRS = 2.0


def fit_shortening(sources: Iterable[Iterable[Link]]) -> Shortening:
    """Each source has its own style, so each counts the same, whatever its size."""
    steps: dict[tuple[tuple[str, ...], int], float] = defaultdict(float)
    for source in sources:
        pairs = sorted({(s, w) for s, w in source if s and s != w and w.isascii() and w.isalpha() and choices(s, w)})
        for short, word in pairs:
            for place, history, choice in choices(short, word):
                steps[tuple(features(place, history)), choice] += min(3000 / len(pairs), 3.0)
    vectorizer = DictVectorizer()
    inputs = vectorizer.fit_transform(dict.fromkeys(names, 1) for names, _ in steps)
    inputs.indices, inputs.indptr = inputs.indices.astype("int32"), inputs.indptr.astype("int32")
    model = LogisticRegression(C=0.5, fit_intercept=False, max_iter=500)
    model.fit(inputs, [choice for _, choice in steps], sample_weight=list(steps.values()))
    return Shortening(dict(zip(vectorizer.feature_names_, model.coef_.T.round(2).tolist(), strict=True)))


def lookup_pairs() -> Counter[Link]:
    """The shipped lookups as counts: a short form's first reading counts most."""
    pairs: dict[Link, float] = defaultdict(float)
    for short, word, _ in non_subsequences():
        pairs[short, word] = 0.3
    for form, acronym in acronyms().items():
        if form.isalpha():
            pairs[form, acronym.expansion] = 0.05 if acronym.kept else 3.0
    for short, readings in abbreviations().items():
        for rank, reading in enumerate(readings):
            if reading != short:
                pairs[short, reading] = max(pairs[short, reading], (3.0 if len(short) > 1 else 0.5) / (1 + rank) ** 1.5)
    return Counter({link: count for link, count in pairs.items() if link[0].isalpha()})


@dataclass
class Channel:
    shortening: Shortening
    conventions: dict[str, dict[str, float]]
    """The counts of each word's or phrase's short forms."""
    intact: dict[int, float]
    """By a word's length, how often it is written out."""

    @classmethod
    def fit(cls, shortening: Shortening, pairs: Pairs, links: Iterable[Link]) -> "Channel":
        conventions: dict[str, dict[str, float]] = defaultdict(dict)
        for (short, full), count in sorted(pairs.items()):
            conventions[full][short] = count
        seen = Counter((min(len(word), 9), short == word) for short, word in links if short and word.isalpha())
        intact = {n: (seen[n, True] + 5) / (seen[n, True] + seen[n, False] + 10) for n in range(1, 10)}
        return cls(shortening, dict(conventions), intact)

    def forms(self, full: str, floor: float) -> dict[str, tuple[Kind, float]]:
        """How `full` may be written, with log-probabilities. Invented forms below `floor` are left out."""
        listed = self.conventions.get(full, {})
        total = sum(listed.values())
        total += max(PRIOR_PAIRS, total * LEAST_INVENTED / (1 - LEAST_INVENTED))
        if " " in full:
            return {short: (Kind.LISTED, log(0.5 * count / total)) for short, count in listed.items()}
        intact, invented = self.intact[min(len(full), 9)], 1 - sum(listed.values()) / total
        scores = self.shortening.short_forms(full, floor)
        forms = {short: (Kind.SHORTENED, log((1 - intact) * invented) + score) for short, score in scores.items()}
        for short, count in listed.items():
            share = count / total + invented * exp(self.shortening.log_probability(short, full))
            forms[short] = Kind.LISTED, log((1 - intact) * share)
        return forms | {full: (Kind.INTACT, log(intact))}


def omission_scores(links: Iterable[Link]) -> dict[str, float]:
    """For each small word, the log-probability that a name leaves it out."""
    seen = Counter((word, bool(short)) for short, word in links)
    return {w: round(log((seen[w, False] + 1) / (seen[w, False] + seen[w, True] + 4)), 2) for w in FILLERS}


def letter_pairs(strings: Iterable[str]) -> dict[str, float]:
    """log P(a letter | the one before), where a space is the edge of the word."""
    counts = Counter(a + b for string in strings for a, b in pairwise(f" {string} "))
    alphabet = f" {ascii_lowercase}"
    totals = {a: sum(counts[a + b] + 1 for b in alphabet) for a in alphabet}
    return {a + b: round(log((counts[a + b] + 1) / totals[a]), 2) for a in alphabet for b in alphabet}
