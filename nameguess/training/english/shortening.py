"""P(short form | word): how people shorten a word when no convention tells them how.

They go through the word letter by letter and keep it, drop it or stop. Each choice is log-linear in the letter's
surroundings and in the choices so far, which is what makes "cut it off" and "leave out the vowels" two styles.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import exp, inf, log
from typing import NamedTuple

KEEP, DROP, STOP = range(3)
VOWELS = "aeiou"


class History(NamedTuple):
    kept: int = 0
    just_dropped: bool = False
    dropped_vowel: bool = False
    dropped_consonant: bool = False
    kept_inner_vowel: bool = False


class Place(NamedTuple):
    """A letter and its surroundings."""

    before: str
    letter: str
    after: str
    remaining: int
    ending: str


class Shortening:
    def __init__(self, weights: Mapping[str, Sequence[float]]) -> None:
        self.weights = weights
        self._choices = lru_cache(maxsize=2**18)(self._log_choices)

    def log_probability(self, short: str, word: str) -> float:
        steps = choices(short, word)
        return sum(self._choices(place, history)[choice] for place, history, choice in steps) if steps else -inf

    def short_forms(self, word: str, floor: float) -> dict[str, float]:
        """Every short form whose log-probability is above `floor`."""
        found: dict[str, float] = {}
        paths = [("", History(), 0.0)]
        for place in _places(word):
            longer = []
            for short, history, score in paths:
                keep, drop, stop = self._choices(place, history)
                if score + keep > floor:
                    longer.append((short + place.letter, _after(history, place.letter, KEEP), score + keep))
                if score + drop > floor and place.remaining > 1:
                    longer.append((short, _after(history, place.letter, DROP), score + drop))
                if short and not history.just_dropped and score + stop > found.get(short, floor):
                    found[short] = score + stop
            paths = longer
        for short, _, score in paths:
            if short != word and score > found.get(short, floor):
                found[short] = score
        return found

    def _log_choices(self, place: Place, history: History) -> list[float]:
        rows = [self.weights[feature] for feature in features(place, history) if feature in self.weights]
        logits: list[float] = [*map(sum, zip(*rows, strict=True))] or [0.0, 0.0, 0.0]
        total = log(sum(map(exp, logits)))
        return [logit - total for logit in logits]


def features(place: Place, history: History) -> list[str]:
    kept, just_dropped, *style = history
    kind = "2" if place.letter == place.before else _kind(place.letter)
    before, dropped = _kind(place.before), style[0] or style[1]
    return [
        f"letter {place.letter} {before} {place.after} {just_dropped:d}",
        f"style {kind} {just_dropped:d} {style[0]:d}{style[1]:d}{style[2]:d} {place.remaining == 1:d}",
        f"length {kept} {dropped:d} {before} {kind} {just_dropped:d}",
        f"remaining {place.remaining} {min(kept, 4)} {dropped:d}",
        f"ending {place.ending} {dropped:d}",
    ]


def choices(short: str, word: str) -> list[tuple[Place, History, int]]:
    """The choices that make `short` of `word`, or none if it is not a subsequence.

    Each letter is taken as early as possible, but a shared last letter is the word's last: `dept` ends `department`.
    """
    ends_alike = len(short) > 1 and short[-1] == word[-1] and not word.startswith(short)
    steps: list[tuple[Place, History, int]] = []
    history, done = History(), 0
    for place in _places(word):
        if done == len(short):
            return [*steps, (place, history, STOP)]
        too_early = ends_alike and done == len(short) - 1 and place.remaining > 1
        choice = KEEP if place.letter == short[done] and not too_early else DROP
        steps.append((place, history, choice))
        history, done = _after(history, place.letter, choice), done + (choice == KEEP)
    return steps if done == len(short) else []


@lru_cache(maxsize=2**14)
def _places(word: str) -> list[Place]:
    def places() -> Iterator[Place]:
        for i, letter in enumerate(word):
            rest = word[i:]
            before = letter if word[i - 1 : i] == letter else _kind(word[i - 1 : i]) if i else ""
            yield Place(before, letter, _kind(rest[1:2]), min(len(rest), 8), rest if len(rest) <= 3 else "")

    return list(places())


@lru_cache(maxsize=2**14)
def _after(history: History, letter: str, choice: int) -> History:
    vowel = letter in VOWELS
    if choice == DROP:
        return History(history.kept, True, history[2] or vowel, history[3] or not vowel, history[4])
    inner = history.kept_inner_vowel or (vowel and history.kept > 0)
    return History(min(history.kept + 1, 7), False, history.dropped_vowel, history.dropped_consonant, inner)


def _kind(letter: str) -> str:
    """`V` for a vowel and `C` for a consonant. A kind, and nothing at a word's edge, stay as they are."""
    return letter if letter in ("", "V", "C") else "V" if letter in VOWELS else "C"
