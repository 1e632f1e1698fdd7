"""What is known about Chinese words and their PinYin, as `training.pinyin` saved it."""

import gzip
import json
from functools import cached_property
from pathlib import Path

from nameguess.pinyin.letters import LetterOdds
from nameguess.pinyin.segmentation import segment
from nameguess.pinyin.spelling import Speller
from nameguess.ranking.loading import part_loader, read_arrays
from nameguess.ranking.ngrams import NGrams

TOKENS = "tokens.json.gz"
PARTS = ("words", "characters")
"""Each is a file of n-grams."""


class ChineseLexicon:
    def __init__(self, folder: Path) -> None:
        tokens = json.loads(gzip.decompress((folder / TOKENS).read_bytes()))
        words, characters = (read_arrays(folder / f"{part}.npz") for part in PARTS)
        self.words, self.characters = NGrams(tokens["words"], words), NGrams(tokens["characters"], characters)
        self.speller, self.letters = Speller(tokens["syllables"], words), LetterOdds(folder)
        self._cutting_scores = words["cutting"]

    @cached_property
    def _cutting(self) -> dict[str, float]:
        return dict(zip(self.words.tokens, self._cutting_scores.tolist(), strict=True))

    def segment(self, text: str) -> tuple[str, ...]:
        return segment(text, self._cutting)

    def spellings(self, word: str) -> set[str]:
        """The two usual ways to write a word: its initials, and in full."""
        syllables = self.speller.usual(self.words.ids[word]) if word in self.words.ids else []
        return {"".join(syllables), "".join(syllable[0] for syllable in syllables)} - {""}


load_chinese_lexicon = part_loader(ChineseLexicon, TOKENS, "the Chinese lexicon")
