"""Cut Chinese text into words."""

from collections.abc import Mapping

from nameguess.pinyin.script import runs

LONGEST_WORD = 4
_UNSEEN_CHARACTER = -20.0

Words = tuple[str, ...]


def segment(text: str, scores: Mapping[str, float]) -> tuple[str, ...]:
    """The likeliest words, given each one's log-probability. Runs of Latin letters and of digits stay whole."""
    return tuple(word for run in runs(text) for word in ((run,) if run.isascii() else _words(run, scores)))


def _words(run: str, scores: Mapping[str, float]) -> tuple[str, ...]:
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for end, character in enumerate(run, 1):
        score, cut = best[-1][0] + scores.get(character, _UNSEEN_CHARACTER), end - 1
        for start in range(max(end - LONGEST_WORD, 0), end - 1):
            if (own := scores.get(run[start:end])) is not None and best[start][0] + own > score:
                score, cut = best[start][0] + own, start
        best.append((score, (*best[cut][1], run[cut:end])))
    return best[-1][1]


def characters_of(words: tuple[str, ...]) -> tuple[str, ...]:
    """Latin words and numbers count as one character."""
    if (text := "".join(words)) and min(text) > "~":
        return tuple(text)
    return tuple([character for word in words for character in ((word,) if word.isascii() else word)])
