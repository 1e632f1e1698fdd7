"""How the pieces of a name are joined, and how its label is written."""

from collections.abc import Callable, Sequence
from random import Random

from nameguess.rules.lookups import acronyms

SMALL_WORDS = frozenset(["a", "an", "and", "at", "by", "for", "in", "of", "on", "or", "per", "the", "to"])

Style = Callable[[Sequence[str]], str]

_STYLES: dict[Style, int] = {
    "_".join: 30,
    lambda pieces: "_".join(pieces).upper(): 18,
    lambda pieces: "_".join(map(str.capitalize, pieces)): 5,
    lambda pieces: pieces[0] + "".join(map(str.capitalize, pieces[1:])): 10,
    lambda pieces: "".join(map(str.capitalize, pieces)): 14,
    "".join: 11,
    lambda pieces: "".join(pieces).upper(): 12,
    lambda pieces: " ".join(map(str.capitalize, pieces)): 4,
    lambda pieces: " ".join(pieces).upper(): 2,
    "-".join: 2,
    ".".join: 2,
}


def draw_style(random: Random) -> Style:
    return random.choices([*_STYLES], [*_STYLES.values()])[0]


def title(words: Sequence[str]) -> str:
    """Labels have one casing, whatever the header's was: `Number of Orders by ID`."""

    def cased(position: int, word: str) -> str:
        if 0 < position < len(words) - 1 and word in SMALL_WORDS:
            return word
        acronym = acronyms().get(word)
        return acronym.spelling if acronym and acronym.kept else word.capitalize()

    return " ".join(cased(*pair) for pair in enumerate(words))
