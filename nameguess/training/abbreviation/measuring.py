"""Compare the systems on pairs that they did not learn from."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from nameguess.abbreviation.abbreviator import Abbreviator
from nameguess.abbreviation.search.factors import Observer
from nameguess.store.database import Row
from nameguess.training.abbreviation.baselines import CRF, FACTOR_GROUPS, SVM, baselines
from nameguess.training.abbreviation.pairs import Pair

DEFAULT, WITH_SEARCH = "Default", "Default with search"
TOP_K = (1, 2, 3, 5, 10)
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)
_LONG = 9


def measure(
    abbreviator: Abbreviator, known: list[Pair], pairs: list[Pair], observer: Observer | None, by_factor: bool
) -> dict[str, list[Row]]:
    """Tables in per cent. All but `confidence` are about the pairs that have an abbreviation."""
    answers = {
        name: list(abbreviator.abbreviate([pair.full for pair in pairs], searching))
        for name, searching in ({DEFAULT: None} | ({WITH_SEARCH: observer} if observer else {})).items()
    }
    tests = [pair for pair in pairs if pair.short]
    lists = dict(baselines(known, tests, observer, abbreviator.evidence.patterns, by_factor))
    for name, given in answers.items():
        lists[name] = [[a.abbreviation or "", *a.alternatives] for a, p in zip(given, pairs, strict=True) if p.short]
    ranks = {name: list(map(Pair.rank_in, tests, shorts)) for name, shorts in lists.items()}
    systems = [name for name in ranks if name not in FACTOR_GROUPS]

    def top(name: str, k: int = 1, places: Sequence[int] = range(len(tests))) -> float:
        return _percent([0 <= ranks[name][place] < k for place in places])

    def part(places: Sequence[int]) -> Row:
        return {"phrases": len(places)} | {name: top(name, 1, places) for name in systems}

    lengths = defaultdict(list)
    for place, pair in enumerate(tests):
        lengths[min(len(pair.full), _LONG)].append(place)
    tables = {
        "top-k": [{"system": name} | {f"top-{k}": top(name, k) for k in TOP_K} for name in systems],
        "by length": [{"length": f"{n}+" if n == _LONG else str(n)} | part(lengths[n]) for n in sorted(lengths)],
        "confidence": [],
    }
    for threshold in THRESHOLDS:
        sure = [(a, pair) for a, pair in zip(answers[DEFAULT], pairs, strict=True) if a.confidence >= threshold]
        tables["confidence"].append({
            "at least": threshold,
            "of those with an abbreviation": round(100 * sum(bool(p.short) for _, p in sure) / max(len(tests), 1), 1),
            "of those with none": round(100 * sum(not p.short for _, p in sure) / max(len(pairs) - len(tests), 1), 1),
            "mean confidence": _percent([answer.confidence for answer, _ in sure]),
            "right": _percent([answer.abbreviation == pair.short for answer, pair in sure]),
        })  # fmt: skip
    if observer:
        groups = {
            "the full form is found": [n for n, pair in enumerate(tests) if observer.knows(pair.full)],
            "both are in one snippet": [
                place for place, pair in enumerate(tests) if observer.cooccurrence(*pair).together
            ],
        }
        tables["by evidence"] = [{"where": name} | part(places) for name, places in groups.items()]
    if observer and by_factor:
        tables["factors"] = [
            {"factors": name, "top-1": top(name), "gain over the CRF": round(top(name) - top(CRF), 1)}
            for name in [*FACTOR_GROUPS, SVM]
        ]
    return tables


def _percent(values: Sequence[float]) -> float:
    return round(100 * fmean(values), 1) if values else 0.0
