"""What a glossary and a schema's comments teach about the PinYin names that they do not cover."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from math import log

from nameguess.lexicon.chinese.alignment import ChineseAligner, Link
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.script import has_chinese, name_in_comment
from nameguess.lexicon.ngrams import END, START
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.splitting import words

LONGEST_NAME = 64
"""Nobody writes a longer name in PinYin."""
MEANINGS = 6


class ChineseTeaching:
    """From `FBFBM → 发包方代码`: that `fbf` is 发包方, and that this schema may say 代码 where it writes `bm`."""

    def __init__(self, lexicon: ChineseLexicon, examples: Iterable[tuple[str, str]] = ()) -> None:
        self._lexicon = lexicon
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        """How often the letters of each whole name had each label."""
        self.pairs: dict[str, Counter[str]] = defaultdict(Counter)
        """The words that followed each word in distinct labels."""
        self.words: Counter[str] = Counter()
        self.lessons: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        """How many distinct names had some letters for some words."""
        aligner = ChineseAligner(lexicon)
        for (name, label), count in Counter(examples).items():
            letters, meaning = "".join(words(name)), lexicon.segment(name_in_comment(label))
            self.words.update(meaning)
            for before, word in pairwise((START, *meaning, END)) if meaning else ():
                self.pairs[before][word] += 1
            if meaning and 0 < len(letters) <= LONGEST_NAME and not has_chinese(letters):
                self.labels[letters]["".join(meaning)] += count
                for short, full in dict.fromkeys([(letters, meaning), *_runs(aligner.align(letters, meaning))]):
                    self.lessons[short][full] += 1
        for word in self.words:
            for short in lexicon.spellings(word):
                self.lessons[short].setdefault((word,), 0)
        self._total = self.words.total() + 100
        self._readings: dict[str, list[Reading]] = {}

    def readings(self, short: str) -> list[Reading]:
        if short not in self._readings and short in self.lessons:
            self._readings[short] = [self._reading(short, *lesson) for lesson in self.lessons[short].most_common(MEANINGS)]
        return self._readings.get(short, [])

    def _reading(self, short: str, meaning: tuple[str, ...], count: int) -> Reading:
        """As likely as it is among the labels, unless it is likelier anyway. A lone letter proves little."""
        promise = log((count + 0.3) / self._total) - 2.0 * (len(short) == 1) - 1.0
        usual = self._lexicon.reading(short, meaning, Kind.TAUGHT, 0.0)
        spelled = len("".join(meaning)) <= len(short) and (len(meaning) > 1 or short in self._lexicon.spellings(meaning[0]))
        if spelled:
            return self._lexicon.hint(short, meaning, Kind.TAUGHT, max(promise, usual.promise + 0.01))
        return self._lexicon.hint(short, meaning, Kind.LISTED, promise - 1.0)

    def gain(self, before: str, word: str, usual: float) -> float:
        """How much likelier a word is after another, once the labels are mixed into its `usual` probability."""
        followers = self.pairs.get(before, _NONE)
        anywhere = (self.words[word] + 100 * usual) / self._total if word != END else usual
        after = (followers[word] + 2 * (len(followers) + 1) * (usual + anywhere) / 2) / (followers.total() + 2 * (len(followers) + 1))
        return log(after / usual)


_NONE: Counter[str] = Counter()


def _runs(links: Sequence[Link]) -> Iterator[Link]:
    """Each run of links that starts and ends with both letters and words."""
    for start, end in combinations(range(len(links) + 1), 2):
        run = links[start:end]
        if all(run[0]) and all(run[-1]) and not (short := "".join(short for short, _ in run)).isdigit():
            yield short, tuple(word for _, meaning in run for word in meaning)
