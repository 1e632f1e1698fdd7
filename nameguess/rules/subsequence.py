"""The subsequence rule for one word: its short form keeps some of its letters, in order."""


def is_subsequence(short: str, word: str) -> bool:
    rest = iter(word)
    return all(letter in rest for letter in short)
