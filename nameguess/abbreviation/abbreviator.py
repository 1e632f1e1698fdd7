"""The whole method on one screen: check, rank, weigh the evidence, look up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.model.model import SHORTLIST, Model, Ranking
from nameguess.abbreviation.phrase import problem_with
from nameguess.abbreviation.search.evidence import Evidence
from nameguess.abbreviation.search.factors import Observer

LISTED = 0.95
"""The confidence in an abbreviation from the lookup."""

_CHUNK = 4000


@dataclass(frozen=True, slots=True)
class Abbreviation:
    full: str
    abbreviation: str | None
    confidence: float
    """The probability that people shorten `full`, and to `abbreviation`."""
    alternatives: tuple[str, ...] = ()
    """Up to nine more, best first."""
    problem: str | None = None
    """Why there is no abbreviation at all."""


@dataclass(frozen=True)
class Abbreviator:
    model: Model
    evidence: Evidence

    def abbreviate(self, texts: Sequence[str], observer: Observer | None = None) -> Iterator[Abbreviation]:
        """One answer for each text, in order, as they become ready."""
        for start in range(0, len(texts), _CHUNK):
            chunk = [text.strip() for text in texts[start : start + _CHUNK]]
            fit = [full for full in dict.fromkeys(chunk) if not problem_with(full)]
            rankings = dict(zip(fit, self.model.rank(fit), strict=True))
            for full in chunk:
                if full not in rankings:
                    yield Abbreviation(full, None, 0.0, problem=problem_with(full))
                else:
                    yield _answer(
                        full, self.evidence.revise(full, rankings[full], observer) if observer else rankings[full]
                    )


def _answer(full: str, ranking: Ranking) -> Abbreviation:
    listed = _lookup().get(full, [])
    best, *others = dict.fromkeys([*listed, *ranking.shorts])
    confidence = LISTED if listed else round(ranking.probabilities[0], 3)
    return Abbreviation(full, best, confidence, tuple(others[: SHORTLIST - 1]))


@cache
def _lookup() -> dict[str, list[str]]:
    """Abbreviations that the model cannot write: single characters, and those with characters of their own."""
    lines = (SHIPPED / "lookup.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {full: shorts.split() for fulls, shorts in rows for full in fulls.split()}
