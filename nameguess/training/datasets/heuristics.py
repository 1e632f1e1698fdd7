"""The three rules of Zhang et al. (2023) for shortening a word."""

import re
from random import Random

VOWELS = "aeiou"


def shorten_by_rule(word: str, random: Random) -> str:
    """A rule drawn with odds of 0.2, 0.4 and 0.4 cuts the word towards a length of one to five letters."""
    rule = random.choices([keep_first, remove_vowels, remove_duplicates], [0.2, 0.4, 0.4])[0]
    return rule(word, random.randint(1, 5), random)


def keep_first(word: str, length: int, random: Random) -> str:
    return word[:length]


def remove_vowels(word: str, length: int, random: Random) -> str:
    """From the end, and never the first letter."""
    letters = [*word]
    for i in range(len(word) - 1, 0, -1):
        if len(letters) > length and letters[i] in VOWELS:
            del letters[i]
    return "".join(letters)


def remove_duplicates(word: str, length: int, random: Random) -> str:
    """Doubled letters first, then vowels at random, then consonants at random."""
    if len(word) <= length:
        return word
    letters = re.sub(r"(.)\1+", r"\1", word)
    by_turn = sorted(range(1, len(letters)), key=lambda i: (letters[i] not in VOWELS, random.random()))
    removed = by_turn[: max(len(letters) - length, 0)]
    return "".join(letter for i, letter in enumerate(letters) if i not in removed)
