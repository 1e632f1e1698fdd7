"""The subsequence rule for one word: its short form keeps some of its letters, in order."""


def is_subsequence(short: str, word: str) -> bool:
    at = 0
    for letter in short:  # noqa: SIM110 (a generator takes three times as long)
        if not (at := word.find(letter, at) + 1):
            return False
    return True
