"""What is known about English words and their short forms, as `training.english` saved it."""

import gzip
import json
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from pathlib import Path

import marisa_trie
import numpy as np

from nameguess.english.alignment import shortening
from nameguess.ranking.arrays import Array, owners
from nameguess.ranking.loading import part_loader, read_arrays
from nameguess.ranking.ngrams import NGrams
from nameguess.ranking.readings import Block, Kind
from nameguess.rules.subsequence import is_subsequence

WORDS, ARRAYS, SHORTS = "words.json.gz", "arrays.npz", "shorts.marisa"
LONGEST_WORD = 24
INVENTED, GAP, LETTER = -5.06, 2.32, -0.14
"""A linear fit to the model of shortening: its constant, and its weights for plainness and for each letter left out."""


class WordIndex:
    """Finds the words that some letters could be short for, in the order in which the words were given."""

    def __init__(self, words: Sequence[str]) -> None:
        codes = np.frombuffer(" ".join(["", *words, "_"]).encode("ascii", "replace"), np.uint8)
        starts = np.flatnonzero(codes == ord(" ")) + 1
        self._words, self._order = words, codes[starts].argsort(kind="stable")
        self._letter_sets = np.bitwise_or.reduceat(np.int32(1) << (codes & 31), starts)[self._order]
        self._bounds = codes[starts][self._order].searchsorted(np.arange(129)).tolist()

    def containing(self, letters: str) -> Iterable[str]:
        """Those with this initial that have all these letters."""
        wanted, same = (
            sum(1 << (ord(letter) & 31) for letter in set(letters)),
            slice(*self._bounds[ord(letters[0]) :][:2]),
        )
        found = self._order[same][self._letter_sets[same] & wanted == wanted]
        return map(self._words.__getitem__, found[:200].tolist())


class Lexicon:
    def __init__(self, folder: Path) -> None:
        words, arrays = json.loads(gzip.decompress((folder / WORDS).read_bytes())), read_arrays(folder / ARRAYS)
        self.ngrams = NGrams(words["tokens"], arrays if "context_gaps" in arrays else _from_format_1(arrays))
        self.lemmas: dict[str, str] = words["lemmas"]
        self.fillers = Block.of("", Kind.OMITTED, words["fillers"])
        self.foreign_fillers = frozenset(words["foreign_fillers"])
        self.value_affinities: Array = arrays["value_affinities"]
        """[token, whether it ends the name, kind of values]: how much likelier the token makes that kind."""
        self._letter_pairs: dict[str, float] = words["letter_pairs"]
        self._phrases = ["", *words["phrases"]]
        self.shorts = marisa_trie.Trie().mmap(str(folder / SHORTS))
        self._ends = arrays["reading_counts"].cumsum(dtype=np.int32)
        self._readings = arrays["reading_phrases"], arrays["reading_kinds"], arrays["reading_channels"]
        self._best_joints = arrays["promises"]
        self.stored = lru_cache(maxsize=2**16)(self._stored)
        self.left_alone = lru_cache(maxsize=2**14)(self._left_alone)
        self.kind = lru_cache(maxsize=2**16)(self._kind)

    def best_joint(self, letters: str) -> float:
        """log P(words, letters) of the best stored reading, out of context."""
        row = self.shorts.get(letters)
        return -99.0 if row is None else self._best_joints.item(row)

    def _kind(self, piece: str) -> Kind:
        """What a piece is if it is left alone."""
        if not piece.isascii():
            return Kind.FOREIGN
        if piece in self.ngrams.ids or not piece.isalpha():
            return Kind.INTACT
        stored = self.stored(piece)
        return Kind(stored.kinds[stored.phrases.index(piece)]) if piece in stored.phrases else Kind.UNKNOWN

    def is_word(self, piece: str) -> bool:
        return len(piece) > 2 and piece.isalpha() and self.kind(piece) in (Kind.INTACT, Kind.RARE)

    def token(self, word: str) -> int:
        """To the n-grams, `max` is `maximum`."""
        if word not in self.ngrams.ids and self.kind(word) == Kind.CLIPPED:
            row = self.shorts[word]
            place = self._ends.item(row - 1) * (row > 0) + self.stored(word).kinds.index(Kind.CLIPPED)
            word = self._phrases[self._readings[0][place]]
        return self.ngrams.id(word)

    def _left_alone(self, piece: str) -> Block:
        """Unexplained letters are the likelier the more they look like a word."""
        kind, stored = self.kind(piece), self.stored(piece)
        if piece in stored.phrases:
            channel = stored.channels[stored.phrases.index(piece)]
        else:
            channel = sum(self._letter_pairs[a + b] for a, b in pairwise(f" {piece} ")) if kind == Kind.UNKNOWN else 0.0
        return Block.of(piece, kind, {piece: channel})

    def invented(self, letters: str) -> dict[str, float]:
        """A few words that the subsequence rule allows but the table lacks, with log P(letters | word)."""
        stored, words = self.stored(letters).phrases, self._index.containing(letters)
        fitting = (w for w in words if len(w) > len(letters) and is_subsequence(letters, w) and w not in stored)
        return {
            w: INVENTED + GAP * shortening(letters, w) + LETTER * (len(w) - len(letters)) for w in islice(fitting, 4)
        }

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.ngrams.tokens)

    def _stored(self, letters: str) -> Block:
        row = self.shorts.get(letters) if letters.isascii() else None
        span = slice(0) if row is None else slice(self._ends.item(row - 1) * (row > 0), self._ends.item(row))
        numbers, kinds, channels = (column[span].tolist() for column in self._readings)
        phrases = [
            self._phrases[n] if n and k != Kind.CLIPPED else letters for n, k in zip(numbers, kinds, strict=True)
        ]
        return Block(letters, phrases, kinds, channels)


def _from_format_1(arrays: dict[str, Array]) -> dict[str, Array]:
    """Format 1 has the contexts themselves, and each one's followers in no order."""
    order = np.lexsort((arrays["followers"], owners(arrays["row_lengths"])))
    in_order = {name: arrays[name][order] for name in ("followers", "follower_scores")}
    return arrays | in_order | {"context_gaps": np.diff(arrays["contexts"], prepend=0)}


load_lexicon = part_loader(Lexicon, ARRAYS, "the lexicon")
