"""Headers that are Chinese already. They stay as they are, but for the short forms that a glossary spells out."""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate

from nameguess.pinyin.script import HAN, has_chinese
from nameguess.schema.expansion import Guess

READABLE, SPELLED_OUT = 0.99, 0.8
"""The confidence in a header as it is, and in one with a short form replaced."""
MOST_WORDS = 6

_RUN = re.compile(f"[{HAN}]+")


class ShortForms:
    def __init__(self, examples: Iterable[tuple[str, str]], segment: Callable[[str], tuple[str, ...]]) -> None:
        """An example is a short form if its label is longer and has all its characters: 医保 for 医疗保险."""
        self._segment = segment
        self._full: dict[str, str] = {}
        for short, full in examples:
            if has_chinese(short) and 1 < len(short) < len(full) and short not in full and set(short) <= set(full):
                self._full.setdefault(short, full)

    def guess(self, name: str) -> Guess:
        label = _RUN.sub(self._spell_out, name) if self._full else name
        return Guess(name, READABLE) if label == name else Guess(label, SPELLED_OUT, (name,))

    def _spell_out(self, run: re.Match[str]) -> str:
        """The longest first, and only between the words' edges: 东北大学 has no 北大 in it."""
        text, parts, start = run[0], [], 0
        ends = [*accumulate(map(len, self._segment(text)))]
        for number, end in enumerate(ends):
            if end > start:
                spans = (text[start:later] for later in reversed(ends[number : number + MOST_WORDS]))
                short = next((span for span in spans if self._full.get(span, text) not in text), None)
                parts.append(self._full[short] if short else text[start:end])
                start = start + len(short) if short else end
        return "".join(parts)
