"""One engine for schemas that mix English, PinYin and Chinese names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import compress

from nameguess.expansion.engine import Engine
from nameguess.models.folder import ModelFolder
from nameguess.pinyin.detection import pinyin_names
from nameguess.pinyin.script import has_chinese
from nameguess.pinyin.short_forms import ShortForms
from nameguess.ranking.teaching import Examples
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

AMONG_PINYIN = 0.85
"""What the confidence in an English label is worth beside PinYin names, whose owners may well want it in Chinese."""


class Script(Enum):
    ENGLISH = auto()
    PINYIN = auto()
    CHINESE = auto()


class Bilingual:
    def __init__(
        self, english: Engine, pinyin: Engine, folder: ModelFolder, examples: Examples = (), language: str = "auto"
    ) -> None:
        self.english, self.pinyin, self._folder, self._language = english, pinyin, folder, language
        chinese = [(name, label) for name, label in examples if has_chinese(label)]
        # A Chinese label outweighs an English one of the same name.
        self._is_chinese = {name.lower(): False for name, label in examples if label.isascii()}
        self._is_chinese |= {name.lower(): True for name, _ in chinese}
        self._short_forms = ShortForms(chinese, self._segment)

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        scripts = self.scripts(tables)
        if all(script is Script.ENGLISH for row in scripts for script in row):
            return self.english.guess(tables)
        return self._merge(tables, scripts)

    def scripts(self, tables: Sequence[Table]) -> list[list[Script]]:
        """How each name is to be read."""
        if self._language == "auto" and tables:
            pinyin = pinyin_names(tables, self._folder.part, self._is_chinese)
        else:
            pinyin = [[self._language == "zh"] * len(table.columns) for table in tables]
        return [[*map(_script, table.names, row)] for table, row in zip(tables, pinyin, strict=True)]

    def _merge(self, tables: Sequence[Table], scripts: list[list[Script]]) -> Iterator[list[Guess]]:
        """Chinese names go along with the PinYin ones, as their context."""
        pairs = list(zip(tables, scripts, strict=True))
        english = [_only(table, row, Script.ENGLISH) for table, row in pairs if Script.ENGLISH in row]
        pinyin = [_only(table, row, Script.PINYIN, Script.CHINESE) for table, row in pairs if Script.PINYIN in row]
        mostly_pinyin = len(pinyin) > 2 / 3 * len(tables)
        from_english = self.english.guess(english) if english else iter(())
        from_pinyin = self.pinyin.guess(pinyin) if pinyin else iter(())
        for table, row in pairs:
            in_english = iter(next(from_english) if Script.ENGLISH in row else ())
            in_pinyin = iter(next(from_pinyin) if Script.PINYIN in row else ())
            guesses, trust = [], AMONG_PINYIN if mostly_pinyin or Script.PINYIN in row else 1.0
            for name, script in zip(table.names, row, strict=True):
                if script is Script.ENGLISH:
                    guess = next(in_english)
                    guesses.append(replace(guess, confidence=round(trust * guess.confidence, 3)))
                elif script is Script.PINYIN:
                    guesses.append(next(in_pinyin))
                else:
                    next(in_pinyin, None)
                    guesses.append(self._short_forms.guess(name))
            yield guesses

    def _segment(self, text: str) -> tuple[str, ...]:
        from nameguess.pinyin.lexicon import load_chinese_lexicon

        return load_chinese_lexicon(self._folder.part("chinese")).segment(text)


def _script(name: str, is_pinyin: bool) -> Script:
    if name.isascii():
        return Script.PINYIN if is_pinyin else Script.ENGLISH
    return Script.CHINESE if has_chinese(name) else Script.ENGLISH


def _only(table: Table, scripts: Sequence[Script], *wanted: Script) -> Table:
    return replace(table, columns=tuple(compress(table.columns, (script in wanted for script in scripts))))
