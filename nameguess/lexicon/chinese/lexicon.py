"""What the lattice knows about Chinese, as `training.chinese` saved it."""

import gzip
import json
from functools import lru_cache
from pathlib import Path

import numpy as np

from nameguess.lexicon.chinese.letters import LetterOdds
from nameguess.lexicon.chinese.memory import Memory
from nameguess.lexicon.chinese.segmentation import segment
from nameguess.lexicon.chinese.spelling import Speller
from nameguess.lexicon.lexicon import ARRAYS, WORDS, Lexicon
from nameguess.lexicon.ngrams import END, START, UNKNOWN, NGrams

CHARACTERS = "characters.npz"


class ChineseLexicon:
    reading, hint = Lexicon.reading, Lexicon.hint

    def __init__(self, folder: Path) -> None:
        words = json.loads(gzip.decompress((folder / WORDS).read_bytes()))
        with np.load(folder / ARRAYS, allow_pickle=False) as file, np.load(folder / CHARACTERS) as character_file:
            arrays, character_arrays = dict(file), dict(character_file)
        self.tokens: list[str] = words["tokens"]
        self.ngrams = NGrams(self.tokens, arrays)
        self.speller, self.memory, self.letters = Speller(words["syllables"], arrays), Memory(arrays), LetterOdds(folder)
        self._characters = NGrams(words["characters"], character_arrays)
        self._cutting = dict(zip(self.tokens, arrays["cutting"].tolist(), strict=True))
        self._character_step = lru_cache(maxsize=2**17)(self._characters.log_probability)

    def segment(self, text: str) -> tuple[str, ...]:
        return segment(text, self._cutting)

    def spellings(self, word: str) -> set[str]:
        """The two usual ways to write a word: its initials, and in full."""
        syllables = self.speller.usual(self.ngrams.ids[word]) if word in self.ngrams.ids else []
        return {"".join(syllables), "".join(syllable[0] for syllable in syllables)} - {""}

    def character_score(self, words: tuple[str, ...]) -> float:
        """The log-probability of a name by its characters, which does not depend on where its words are cut."""
        known = self._characters.unigrams
        tokens = [c if c in known else UNKNOWN for word in words for c in ((word,) if word.isascii() else word)]
        return sum(map(self._character_step, [START, START, *tokens], [START, *tokens], [*tokens, END]))


def load_chinese_lexicon(folder: Path) -> ChineseLexicon:
    return ChineseLexicon(folder)
