"""What the lattice knows about words, as `training.lexicon` saved it."""

import gzip
import json
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from math import inf, log
from pathlib import Path
from string import ascii_lowercase

import marisa_trie
import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.loading import part_loader, read_arrays
from nameguess.lexicon.ngrams import NGrams
from nameguess.lexicon.reading import Kind, Reading, ReadingMaker
from nameguess.lexicon.shortening import Shortening
from nameguess.rules.subsequence import is_subsequence

WORDS, ARRAYS, SHORTS = "words.json.gz", "arrays.npz", "shorts.marisa"
LONGEST_WORD = 24
UNUSUAL = 10
_KINDS = list(Kind)


class Lexicon(ReadingMaker):
    def __init__(self, folder: Path) -> None:
        words = json.loads(gzip.decompress((folder / WORDS).read_bytes()))
        arrays = read_arrays(folder / ARRAYS)
        self.ngrams = NGrams(words["tokens"], arrays)
        self.shortening = Shortening(words["shortening"])
        self._lemmas: dict[str, str] = words["lemmas"]
        self.fillers: list[Reading] = [self.reading("", (w,), Kind.OMITTED, p) for w, p in words["fillers"].items()]
        self.foreign_fillers = frozenset(words["foreign_fillers"])
        self.value_affinities, self.topics = arrays["value_affinities"], arrays["topics"]
        self._letter_pairs: dict[str, float] = words["letter_pairs"]
        self._phrases = ["", *words["phrases"]]
        self._shorts = marisa_trie.Trie().load(str(folder / SHORTS))
        self._starts = np.concatenate([[0], np.cumsum(arrays["reading_counts"], dtype=np.int64)])
        self._readings = arrays["reading_phrases"], arrays["reading_kinds"], arrays["reading_channels"]
        self._promises = arrays["promises"].astype(np.float64)
        self.readings = lru_cache(maxsize=2**15)(self._stored_readings)

    def promise(self, short: str) -> float:
        """The promise of the best stored reading, without the work of making the readings."""
        row = self._shorts.get(short)
        return -inf if row is None else self._promises.item(row)

    def kind(self, piece: str) -> Kind:
        """What a piece is if it is left alone."""
        if not piece.isascii():
            return Kind.FOREIGN
        if piece in self.ngrams.unigrams or not piece.isalpha():
            return Kind.INTACT
        return next((reading.kind for reading in self.readings(piece) if reading.words[0] == piece), Kind.UNKNOWN)

    def lemma(self, word: str) -> str:
        return self._lemmas.get(word, word)

    def singular(self, word: str) -> str:
        return self.lemma(word) if word.endswith("s") else word

    def unexplained(self, letters: str) -> Reading:
        """Letters left alone: the more they look like a word, the likelier."""
        spelling = sum(self._letter_pairs[a + b] for a, b in pairwise(f" {letters} "))
        return self.reading(letters, (letters,), Kind.UNKNOWN, spelling)

    def unusual_readings(self, short: str) -> list[Reading]:
        """Words that the rules allow for `short`, though they are too rare, or it too odd a form, to be stored."""
        words, letters = self._by_initial[short[0]]
        wanted = _letter_set(short)
        fitting = (word for word in words[letters & wanted == wanted] if is_subsequence(short, word))
        return [self.shortened(short, word, Kind.SHORTENED) for word in islice(fitting, UNUSUAL) if word != short]

    def shortened(self, short: str, word: str, kind: Kind) -> Reading:
        return self.reading(short, (word,), kind, log(0.2) + self.shortening.log_probability(short, word))

    @cached_property
    def _by_initial(self) -> dict[str, tuple[NDArray[np.object_], NDArray[np.int64]]]:
        """The words under each letter, the most common first, each with the set of its letters as bits."""
        tokens = [token for token in self.ngrams.unigrams if token.isascii()]
        codes = np.array(tokens, f"S{LONGEST_WORD}").view(np.uint8).reshape(-1, LONGEST_WORD)
        letters = np.bitwise_or.reduce(np.int64(1) << (codes & 31), axis=1)
        words = np.array(tokens, dtype=object)
        return {
            chr(code): (words[codes[:, 0] == code], letters[codes[:, 0] == code]) for code in ascii_lowercase.encode()
        }

    def _stored_readings(self, short: str) -> list[Reading]:
        """The most promising first."""
        row = self._shorts.get(short)
        if row is None:
            return []
        span = slice(self._starts.item(row), self._starts.item(row + 1))
        readings = (
            self.reading(short, tuple((self._phrases[phrase] or short).split()), _KINDS[kind], channel)
            for phrase, kind, channel in zip(*(column[span].tolist() for column in self._readings), strict=True)
        )
        # To the n-grams, `max` is `maximum`.
        return [replace(r, words=(short,)) if r.kind == Kind.CLIPPED else r for r in readings]


def _letter_set(text: str) -> int:
    return sum(1 << (ord(letter) & 31) for letter in set(text))


load_lexicon = part_loader(Lexicon, ARRAYS, "the lexicon")
