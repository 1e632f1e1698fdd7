"""What the lattice knows about Chinese, as `training.chinese` saved it."""

import gzip
import json
from functools import cached_property
from pathlib import Path

from nameguess.lexicon.chinese.letters import LetterOdds
from nameguess.lexicon.chinese.memory import Memory
from nameguess.lexicon.chinese.segmentation import segment
from nameguess.lexicon.chinese.spelling import Speller
from nameguess.lexicon.chinese.terms import Terms, token_terms
from nameguess.lexicon.chinese.trigrams import Trigrams
from nameguess.lexicon.loading import part_loader, read_arrays

TOKENS = "tokens.json.gz"
PARTS = ("words", "characters", "memory")
"""Each is a file of arrays: two trigram models and the memory."""


class ChineseLexicon:
    def __init__(self, folder: Path) -> None:
        tokens = json.loads(gzip.decompress((folder / TOKENS).read_bytes()))
        words, characters, memory = (read_arrays(folder / f"{part}.npz") for part in PARTS)
        self.words, self.characters = Trigrams(tokens["words"], words), Trigrams(tokens["characters"], characters)
        self.memory = Memory(memory)
        self.speller, self.letters = Speller(tokens["syllables"], words), LetterOdds(folder)
        self._cutting = dict(zip(tokens["words"], words["cutting"].tolist(), strict=True))

    @cached_property
    def token_terms(self) -> Terms:
        return token_terms(self.words.tokens)

    def segment(self, text: str) -> tuple[str, ...]:
        return segment(text, self._cutting)

    def spellings(self, word: str) -> set[str]:
        """The two usual ways to write a word: its initials, and in full."""
        syllables = self.speller.usual(self.words.ids[word]) if word in self.words.ids else []
        return {"".join(syllables), "".join(syllable[0] for syllable in syllables)} - {""}


load_chinese_lexicon = part_loader(ChineseLexicon, TOKENS, "the Chinese lexicon")
