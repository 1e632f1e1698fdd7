"""Full forms of one length, as arrays, and what the taggers are told about each of their characters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from nameguess.abbreviation.model.hashing import Array, code_points, feature_rows, shifted, text_keys
from nameguess.abbreviation.model.words import LONGEST_WORD, PARTS_OF_SPEECH, Words

_NUMBERS = code_points(["0123456789〇零一二三四五六七八九十百千万亿两"])
_UNIT = re.compile(r"[A-Za-z0-9Ａ-Ｚａ-ｚ０-９]+|[^\W_]")
_BATCH_UNITS = 2000


def units(text: str) -> list[str]:
    """What an abbreviation keeps or drops: a character, or a run of Latin letters and digits. Not punctuation."""
    return _UNIT.findall(text)


class Phrases:
    def __init__(self, texts: Sequence[str], words: Words) -> None:
        self.texts, self.words = texts, words
        self.units = [units(text) for text in texts]
        self.characters = words.simplified(code_points(["".join(unit[0] for unit in row) for row in self.units]))
        self.length = self.characters.shape[1]
        self.spans = words.span_rows(self.characters)
        self.fine, self.coarse = (
            words.segment(self.characters, self.spans[..., : max(min(longest, self.length - 1), 1)])
            for longest in (3, LONGEST_WORD)
        )

    def paper_attributes(self) -> Array:
        """[phrase, position, template]: rows of the CRF's weights."""
        return feature_rows(self._paper_templates())

    def attributes(self) -> Array:
        """The paper's templates, and more that know of words, their places and their parts of speech."""
        words, fine, coarse, here = self.words, self.fine, self.coarse, self.characters
        position, length = np.arange(self.length), np.array(self.length)
        first, last = np.minimum(fine.number, 3), np.minimum(fine.remaining, 2)
        tag, own, pair = words.tag[fine.row], self.spans[..., 0], self.spans[..., 1]
        same = here[:, :, None] == here[:, None, :]
        earlier, later = np.tril(same, -1).any(2), np.triu(same, 1).any(2)
        next_word = np.take_along_axis(np.pad(fine.row, [(0, 0), (0, 1)]), position - fine.offset + fine.size, 1)
        last_word = np.take_along_axis(np.pad(fine.row, [(0, 0), (1, 0)]), position - fine.offset, 1)
        reach = words.starts[own].astype(int) + words.ends[own]
        mate = np.where(fine.offset == 0, shifted(reach, 1), shifted(reach, -1))
        return feature_rows(
            [
                *self._paper_templates(),
                (position, length),
                (here, position == 0, position == length - 1),
                (here, fine.place),
                (here, first == 1, last == 0),
                (fine.row, fine.offset, first == 1, last == 0),
                (coarse.row, coarse.offset),
                (fine.place, first, last, np.minimum(length, 8)),
                (fine.place, coarse.place, coarse.number == 1, coarse.remaining == 0),
                (fine.place, tag, first == 1, last == 0),
                (fine.place, tag, words.tag[next_word]),
                (fine.place, tag, words.tag[last_word]),
                (fine.place, next_word),
                (fine.place, last_word),
                (fine.place, last, here[:, -1:]),
                (coarse.place, words.tag[coarse.row]),
                (fine.place, words.tag[own], last == 0),
                (fine.place, words.news[fine.row] // 3, last == 0),
                (fine.place, earlier, later),
                (fine.place, (reach - mate) // 2, last == 0),
                (fine.place, words.starts[own] // 2, words.ends[own] // 2, last == 0),
                (fine.place, words.news[pair] // 4, shifted(words.news[pair], -1) // 4),
            ]
        )

    def letters(self) -> Array:
        """[phrase * position, feature]: embeddings of the character, its word, neighbours and phrase, and its place."""
        words, fine, coarse, own = self.words, self.fine, self.coarse, self.spans[..., 0]
        vectors, position = words.vectors[self.characters] / np.float32(3), np.indices(own.shape)[1]
        word = (fine.number[:, :, None] == fine.number[:, None]) / fine.size[..., None] @ vectors
        around = np.pad(vectors[..., -24:], [(0, 0), (1, 1), (0, 0)])
        phrase = vectors[..., -16:].mean(1, keepdims=True).repeat(self.length, 1)
        kinds = [
            *((fine.offset, 3), (fine.size - 1, 3), (coarse.offset, 3), (coarse.size - 1, 4)),
            *((fine.number - 1, 3), (fine.remaining, 3), (position, 3), (position[:, ::-1], 3)),
            (np.full_like(own, self.length - 2), 7),
        ]
        flags = [np.eye(count)[np.minimum(kind, count - 1)] for kind, count in kinds]
        levels = np.stack([words.starts[own], words.ends[own], words.news[own], words.news[fine.row]], -1)
        parts = [vectors, word[..., -48:], around[:, :-2], around[:, 2:], phrase, *flags, levels]
        return np.concatenate(parts, -1, dtype=np.float32).reshape(own.size, -1)

    def overview(self) -> Array:
        """[phrase, feature]: its part of speech, if it is a word, and the mean of its characters' embeddings."""
        tags = np.eye(PARTS_OF_SPEECH)[self.words.tag[self.words.rows(text_keys(self.characters))]]
        return np.hstack([tags, self.words.vectors[self.characters].mean(1) / 2], dtype=np.float32)

    def _paper_templates(self) -> list[tuple[Array, ...]]:
        """Unigrams and bigrams around the character, whether it is a number, and whether one of the next two is it."""
        before, here, after, second = (shifted(self.characters, by) for by in (-1, 0, 1, 2))
        grams: list[tuple[Array, ...]] = [(before,), (here,), (after,), (before, here), (here, after)]
        return [*grams, (np.isin(here, _NUMBERS),), (here == after,), (here == second,)]


def batches(texts: Sequence[str], words: Words) -> Iterator[tuple[list[int], Phrases]]:
    """The texts in groups of one length, which need no padding, each with the places that its texts came from."""
    by_length = defaultdict(list)
    for place, text in enumerate(texts):
        by_length[len(units(text))].append(place)
    for length, places in sorted(by_length.items()):
        size = _BATCH_UNITS // length
        for start in range(0, len(places), size):
            some = places[start : start + size]
            yield some, Phrases([texts[place] for place in some], words)
