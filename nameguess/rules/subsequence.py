"""The subsequence rule for one word: its short form keeps some of its letters, in order."""

import re


def is_subsequence(short: str, word: str) -> bool:
    rest = iter(word)
    return all(letter in rest for letter in short)


def subsequence_pattern(short: str, same_start: bool = True) -> re.Pattern[str]:
    """The rule's DFA as a regular expression. In a newline-joined vocabulary, `findall` gives the words that fit.

    With `same_start`, a word must begin with the first letter of `short`. The pattern never backtracks.
    """
    letters = [re.escape(letter) for letter in short]
    start = "^"
    if same_start and letters:
        first = letters.pop(0)
        start = rf"{first}(?<![^\n]{first})"  # `re` skips ahead to a literal much faster than to `^`
    return re.compile(start + "".join(rf"[^{letter}\n]*+{letter}" for letter in letters) + ".*", re.MULTILINE)
