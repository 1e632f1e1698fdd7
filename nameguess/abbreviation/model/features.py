"""The features of a whole candidate: dense `measures`, and sparse hashed `traits` that each get a weight."""

import numpy as np

from nameguess.abbreviation.model.candidates import Candidates
from nameguess.abbreviation.model.hashing import Array, feature_rows, shifted, text_keys
from nameguess.abbreviation.model.phrases import Phrases
from nameguess.abbreviation.model.words import Segmentation, pair_keys


class Features:
    def __init__(self, phrases: Phrases, candidates: Candidates) -> None:
        self._phrases, self._words, self._candidates = phrases, phrases.words, candidates
        self._of, self._kept, self._short = candidates.phrase, candidates.kept, candidates.characters
        self._size = self._kept.sum(1)
        self._row = self._words.rows(text_keys(self._short))
        self._spans = self._words.span_rows(self._short, 3)
        self._own_words = self._words.segment(self._short, self._spans)
        self._sources = np.argsort(~self._kept, axis=1, kind="stable")[:, : self._short.shape[1]]
        self._mask = self._kept @ (1 << np.arange(phrases.length))
        self._runs = (self._kept & ~shifted(self._kept, -1)).sum(1)

    def measures(self) -> Array:
        phrases, kept, size = self._phrases, self._kept, self._size
        chance = self._candidates.log_probability
        best = chance[np.searchsorted(self._of, self._of)]
        columns = [
            *(chance, chance - best, np.exp(chance), np.log1p(self._candidates.rank)),
            *(size, size == 2, size == 3, size / phrases.length, phrases.length == 4, np.log(phrases.length)),
            *(kept[:, 0], kept[:, -1], self._runs, self._runs == 1),
            *self._as_word(),
            *self._neighbours(),
            *self._coverage(phrases.fine),
            *self._coverage(phrases.coarse),
            *self._of_phrase(),
        ]
        return np.stack(np.broadcast_arrays(*columns), 1, dtype=np.float32)

    def traits(self) -> tuple[Array, Array, Array]:
        """For each trait: the candidate that it belongs to, its template, and its row of weights."""
        fine, coarse = self._piece_traits(self._phrases.fine, 200), self._piece_traits(self._phrases.coarse, 300)
        groups = [self._whole_traits(), self._bigram_traits(), fine, coarse]
        owners = [np.repeat(owner, rows.shape[1]) for owner, rows in groups]
        firsts = np.cumsum([0, *(rows.shape[1] for _, rows in groups)])
        templates = [np.tile(np.arange(*firsts[n : n + 2]), len(rows)) for n, (_, rows) in enumerate(groups)]
        return np.concatenate(owners), np.concatenate(templates), np.concatenate([rows.ravel() for _, rows in groups])

    def _whole_traits(self) -> tuple[Array, Array]:
        words, of, short, fine, size = self._words, self._of, self._short, self._phrases.fine, self._size
        length, ending = np.array(self._phrases.length), self._phrases.characters[of, -1]
        first, last = short[:, 0], short[np.arange(len(of)), size - 1]
        shape = text_keys(fine.place)[of]
        whole = [
            (shape, self._mask),
            (text_keys(self._phrases.coarse.place)[of], self._mask),
            (text_keys(words.tag[fine.row] + 1)[of], self._mask),
            (length, size),
            (ending, size, self._kept[:, -1]),
            (fine.row[of, -1], size, last),
            (fine.row[of, 0], size, first),
            (fine.row[of, -1], shape, self._mask),
            (fine.row[of, 0], shape, self._mask),
            (text_keys(short),),
            (first, size),
            (last, size),
            (words.tag[self._row], words.tag[fine.row[of, 0]], self._runs == 1),
            (words.tag[self._row], words.tag[fine.row[of, -1]], self._runs == 1),
        ]
        return np.arange(len(of)), feature_rows(whole)

    def _bigram_traits(self) -> tuple[Array, Array]:
        """Features of each two adjacent characters of the candidate."""
        words, of, short, fine, size = self._words, self._of, self._short, self._phrases.fine, self._size
        owner, at = np.nonzero(shifted(short, 1))
        left, right = short[owner, at], short[owner, at + 1]
        here, there = (of[owner], self._sources[owner, at]), (of[owner], self._sources[owner, at + 1])
        apart, closing = np.minimum(fine.number[there] - fine.number[here], 3), at + 2 == size[owner]
        tags = words.tag[self._spans[..., 0]]
        bigrams = [
            (left, right),
            (left, right, at == 0, closing),
            (left, fine.place[there], apart),
            (fine.place[here], right, apart),
            (fine.place[here], fine.place[there], apart, at == 0, closing),
            (tags[owner, at], tags[owner, at + 1], apart > 0, size[owner] == 2),
            (tags[owner, at], right),
            (left, tags[owner, at + 1]),
        ]
        return owner, feature_rows(bigrams, 100)

    def _piece_traits(self, segments: Segmentation, first_template: int) -> tuple[Array, Array]:
        """Features of the characters that the candidate keeps of each word."""
        owner, at = np.nonzero(segments.offset[self._of] == 0)
        word = self._of[owner], at
        row, span, final = segments.row[word], segments.size[word], segments.remaining[word] == 0
        piece = self._mask[owner] >> at & (1 << span) - 1
        earlier, later = shifted(span * 256 + piece, -1) * (at > 0), shifted(span * 256 + piece, 1) * ~final
        pieces = [
            (row, piece),
            (row, piece, at == 0, final),
            (row, piece, earlier),
            (row, piece, later),
            (row, piece, later, shifted(row, 1) * ~final),
            (row, piece, np.minimum(self._size[owner], 4)),
            (self._words.tag[row], span, piece, earlier, final),
        ]
        return owner, feature_rows(pieces, first_template)

    def _as_word(self) -> list[Array]:
        """Whether the candidate is a word already, and one that means what the phrase means."""
        words, row, phrases, of = self._words, self._row, self._phrases, self._of
        news, web, meaning = words.news[row], words.web[row], words.meaning[row]
        parts = np.bitwise_or.reduce(words.meaning[phrases.spans[..., 1:]], axis=(1, 2))[of]
        opening, closing = (words.meaning[phrases.fine.row[of, end]] for end in (0, -1))
        bits, joined = np.bitwise_count(meaning), self._runs > 1
        shared = [np.bitwise_count(meaning & other) for other in (parts, opening, closing)]
        commonness = words.commonness(row) * joined
        rivals = np.zeros(len(phrases.texts))
        np.maximum.at(rivals, of, commonness)
        return [
            *(news, web, news > 0, web > 0, news == 3, words.entry[row] > 0, words.entry[row] == 2),
            *(words.starts[row], words.ends[row], commonness, rivals[of], np.bincount(of, commonness > 0)[of]),
            *(bits, *shared, shared[0] / (bits + 0.5), (shared[1] > 0) & (shared[2] > 0), np.bitwise_count(parts)),
            np.isin(pair_keys(phrases.characters[of], self._short), words.pairs),
            self._own_words.score / self._size,
            ((self._own_words.size == 1) & (self._short > 0)).sum(1),
        ]

    def _neighbours(self) -> list[Array]:
        """How well characters go together that the candidate makes neighbours."""
        words, everyone, size = self._words, np.arange(len(self._of)), self._size
        single, double = self._spans[..., 0], self._spans[..., 1]
        inside = shifted(self._short, 1) > 0
        new = inside & (shifted(self._sources, 1) != self._sources + 1)
        common = words.commonness(double)
        bound = np.maximum(words.starts[double], words.ends[double])
        head, tail, last_pair = single[:, 0], single[everyone, size - 1], np.maximum(size - 2, 0)
        return [
            *(
                (common * new).max(1),
                (bound * new).max(1),
                (new & (double == 0)).sum(1),
                (inside & (double == 0)).sum(1),
            ),
            *(
                common[:, 0],
                words.starts[double[:, 0]],
                common[everyone, last_pair],
                words.ends[double[everyone, last_pair]],
            ),
            words.commonness(self._spans[everyone, np.maximum(size - 3, 0), 2]),
            *(
                words.starts[head],
                words.ends[head],
                words.news[head],
                words.starts[tail],
                words.ends[tail],
                words.news[tail],
            ),
            np.triu(self._short[:, :, None] == np.where(self._short, self._short, -1)[:, None], 1).any((1, 2)),
        ]

    def _coverage(self, segments: Segmentation) -> list[Array]:
        """How the kept characters are spread over the phrase's words."""
        offset, size, number, kept = (
            segments.offset[self._of],
            segments.size[self._of],
            segments.number[self._of],
            self._kept,
        )
        taken = np.bitwise_count(self._mask[:, None] >> np.arange(kept.shape[1]) - offset & (1 << size) - 1)
        word, long = offset == 0, (offset == 0) & (size > 1)
        return [
            *((word & (taken == 0)).sum(1), (long & (taken == size)).sum(1), (long & (taken == 1)).sum(1)),
            *((long & (taken > 1) & (taken < size)).sum(1), (word & ~long & kept).sum(1), (long & kept).sum(1)),
            *(
                taken[:, 0] == 0,
                taken[:, -1] == 0,
                taken[:, 0] == size[:, 0],
                taken[:, -1] == size[:, -1],
                number[:, -1],
            ),
        ]

    def _of_phrase(self) -> list[Array]:
        words, fine = self._words, self._phrases.fine
        row = words.rows(text_keys(self._phrases.characters))
        columns = [
            words.news[row],
            words.web[row],
            words.entry[row],
            fine.score / self._phrases.length,
            (fine.size == 1).mean(1),
        ]
        return [column[self._of] for column in columns]
