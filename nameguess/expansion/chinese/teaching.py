"""What a glossary and a schema's comments teach about the PinYin names that they do not cover."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from math import log

from nameguess.lexicon.chinese.alignment import ChineseAligner, Link
from nameguess.lexicon.chinese.edges import reading
from nameguess.lexicon.chinese.lattice import Hint
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.script import name_in_comment
from nameguess.lexicon.chinese.terms import Tally, Words, terms
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.splitting import words

LONGEST_NAME = 64
"""Nobody writes a longer name in PinYin."""
MEANINGS = 5

Lesson = tuple[str, Words]
"""Letters, with `^` and `$` where they must start or end a name, and what they stood for."""


class ChineseTeaching:
    """From `FBFBM → 发包方代码`: that `fbf` is 发包方, and that this schema may say 代码 where it writes `bm`."""

    def __init__(self, lexicon: ChineseLexicon, examples: Iterable[tuple[str, str]] = ()) -> None:
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        """How often the letters of each whole name had each label."""
        self.lessons: dict[str, Counter[Words]] = defaultdict(Counter)
        """How many distinct names had some letters for some words."""
        self._aligner, meanings = ChineseAligner(lexicon), []
        for (name, label), count in Counter(examples).items():
            letters, meaning = "".join(words(name)), lexicon.segment(name_in_comment(label))
            meanings += [meaning] if meaning else []
            if meaning and 0 < len(letters) <= LONGEST_NAME and letters.isascii():
                self.labels[letters]["".join(meaning)] += count
                for short, full in dict.fromkeys(_lessons(self._aligner.align(letters, meaning))):
                    self.lessons[short][full] += 1
        self.terms, self.size = Tally(terms(meanings)[1]), len(meanings)
        self._readings = cache(self._taught_readings)

    def hints(self, letters: str) -> Iterator[Hint]:
        marked = f"^{letters}$"
        for start, end in combinations(range(len(marked) + 1), 2) if self.lessons else ():
            if marked[start:end] in self.lessons:
                yield from ((max(start - 1, 0), taught) for taught in self._readings(marked[start:end]))

    def _taught_readings(self, key: str) -> list[Reading]:
        """What the lattice would not find by itself: phrases, and words that the letters do not spell."""
        short, meanings, readings = key.strip("^$"), self.lessons[key], []
        for meaning, count in meanings.most_common(MEANINGS):
            spelled = self._aligner.spells(short, meaning)
            if len(meaning) > 1 if spelled else len(short) > 1 or key != short:
                share = log(count / (meanings.total() + 1))
                taught = reading(short, meaning, Kind.TAUGHT if spelled else Kind.LISTED, share)
                readings.append(replace(taught, cost=log(count / (self.size + 30)) - (2.0 if spelled else 3.0)))
        return readings


def _lessons(links: Sequence[Link]) -> Iterator[Lesson]:
    """Each run of links. Letters without words, or words without letters, may end one only at the name's edges."""
    for start, end in combinations(range(len(links) + 1), 2):
        run = links[start:end]
        short, meaning = "".join(short for short, _ in run), tuple(word for _, meaning in run for word in meaning)
        if short and not short.isdigit():
            befores = [""] * all(run[0]) + ["^"] * (start == 0)
            afters = [""] * all(run[-1]) + ["$"] * (end == len(links))
            if len(run) == 1 and not meaning:
                befores, afters = befores or [""] * len(afters), afters or [""] * len(befores)
            yield from ((before + short + after, meaning) for before in befores for after in afters)
