"""The ways to abbreviate English headers. Each makes the pieces of one table's names from their words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Literal

from pydantic import Field, PositiveInt

from nameguess.jobs.settings import Seed, Settings, Share
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.training.datasets.heuristics import shorten_by_rule
from nameguess.training.datasets.styles import SMALL_WORDS
from nameguess.training.lookup import ShortForms

Scheme = Literal["rule", "rtdg", "non_subsequence", "pinyin", "conventional"]


class DatasetSettings(Settings):
    seed: Seed = 0
    p_sub: Share = 0.5
    """RTDG: how often a word that is in the lookup takes a generated candidate instead."""
    p_lookup: Share = 0.8
    """Non-subsequence: how often a word that is in the lookup takes an entry."""
    p_pinyin: Share = 0.5
    """PinYin: the share of columns that are Chinese."""
    p_keep: Share = 0
    """How often a word that takes no lookup entry stays whole."""
    source_shares: dict[str, Share] = Field(default_factory=dict)
    """Conventional: by source, the share of its tables that is used; `*` stands for all others."""
    written: bool = False
    """Conventional: whether the shipped model-written tables come first."""
    max_train_tables: PositiveInt | None = None
    max_test_tables: PositiveInt | None = None


@dataclass
class Abbreviator:
    settings: DatasetSettings
    lookup: ShortForms
    candidates: ShortForms
    methods: Counter[str] = field(default_factory=Counter)
    """How many words were shortened in each way."""

    def rule(self, word: str, random: Random) -> str:
        return self._kept(word, random) or self._counted("rule", shorten_by_rule(word, random))

    def rtdg(self, word: str, random: Random) -> str:
        entry = self._entry(word, 1 - self.settings.p_sub, random)
        return entry or self._kept(word, random) or self._generated(word, random)

    def non_subsequence(self, word: str, random: Random) -> str:
        return self._entry(word, self.settings.p_lookup, random) or self.rule(word, random)

    def conventional(self, header: list[list[str]], random: Random) -> list[list[str]]:
        """As real schemas do it: each shortens more or less of its words, and spells a word the same throughout."""
        zeal = random.choice([0, 0.4, 0.6, 0.8, 0.9, 1, 1])

        @cache
        def piece(word: str) -> str:
            usual = _conventions().get(word)
            if word in SMALL_WORDS and random.random() < zeal * 0.7:
                return self._counted("dropped", "")
            if not can_shorten(word) or random.random() >= (zeal if usual or len(word) > 4 else zeal / 3):
                return self._counted("kept", word)
            if usual and random.random() < 0.7:
                return self._counted("convention", random.choices([*usual], [*usual.values()])[0])
            if word in self.candidates and random.random() < 0.4:
                return self._generated(word, random)
            # Three draws, of which the middle length is taken, make lone letters rare.
            return self._counted("rule", sorted((shorten_by_rule(word, random) for _ in range(3)), key=len)[1])

        def pieces(words: list[str]) -> Iterator[str]:
            while words:
                size = next((n for n in (4, 3, 2) if n <= len(words) and " ".join(words[:n]) in _conventions()), 1)
                if size > 1 and random.random() < zeal * 0.6:
                    yield self._counted("acronym", random.choice([*_conventions()[" ".join(words[:size])]]))
                else:
                    size = 1
                    yield piece(words[0])
                words = words[size:]

        return [[*filter(None, pieces(words))] or words for words in header]

    def _entry(self, word: str, chance: float, random: Random) -> str:
        taken = word in self.lookup and random.random() < chance
        return self._counted("lookup", random.choice(self.lookup[word])) if taken else ""

    def _kept(self, word: str, random: Random) -> str:
        return self._counted("kept", word) if not can_shorten(word) or random.random() < self.settings.p_keep else ""

    def _generated(self, word: str, random: Random) -> str:
        if word in self.candidates:
            return self._counted("generator", random.choice(self.candidates[word]))
        return self._counted("rule_for_want_of_candidates", shorten_by_rule(word, random))

    def _counted(self, method: str, piece: str) -> str:
        self.methods[method] += 1
        return piece


def can_shorten(word: str) -> bool:
    """Numbers, words of two letters and acronyms such as URL are as short as they get."""
    return len(word) > 2 and word.isalpha() and not (word in acronyms() and acronyms()[word].kept)


@cache
def _conventions() -> dict[str, dict[str, float]]:
    """The shipped short forms of each word or phrase. A form weighs less for its rarer readings, or as one letter."""
    forms: dict[str, dict[str, float]] = defaultdict(dict)
    for short, readings in abbreviations().items():
        for rank, reading in enumerate(readings, 1):
            if reading != short:
                forms[reading][short] = (1 if len(short) > 1 else 0.2) / rank
    for short, acronym in acronyms().items():
        if not acronym.kept:
            forms[acronym.expansion][short] = 1
    return dict(forms)
