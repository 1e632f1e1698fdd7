"""Counts of what known pairs did with each run of characters: 科学技术协会 → 科协 helps with longer names."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nameguess.abbreviation.model.hashing import Array, mixed, text_keys

_BITS = 23
_RUNS, _GRAMS = range(2, 7), (2, 3)
_WHOLE, _GRAM = np.array(-1), np.array(-2)


def count_pieces(known: list[tuple[Array, Array]]) -> Array:
    """A hashed table, from batches of full forms as [phrase, position]: their characters, and which are kept."""
    keys = []
    for characters, kept in known:
        short = np.take_along_axis(characters * kept, np.argsort(~kept, axis=1, kind="stable"), 1)
        keys += [mixed(text_keys(short), _WHOLE), *_grams(short)]
        keys += [key for run in _runs(characters, kept) for key in run]
    rows, counts = np.unique(np.concatenate([_rows(key[key > 0]) for key in keys]), return_counts=True)
    table = np.zeros(1 << _BITS, np.uint8)
    table[rows] = counts.clip(max=255)
    return table


def piece_measures(table: Array, characters: Array, kept: Array, short: Array) -> Array:
    """[candidate, feature]: how often its runs were cut its way, and its parts were known abbreviations or in them."""

    def count(keys: Array) -> Array:
        return np.asarray(table[_rows(keys)] * (keys > 0), np.float32)

    columns = []
    for run, cut in _runs(characters, kept):
        agreement = np.log((count(cut) + 0.3) / (count(run) + 0.3))
        columns += [agreement.sum(1), np.log1p(count(cut)).sum(1), agreement[:, -1:].sum(1)]
    place = np.arange(short.shape[1])
    for part in (place >= 0, place >= 1, place >= 2, place < 2, place < kept.sum(1, keepdims=True) - 1):
        columns.append(np.log1p(count(mixed(text_keys(short * part), _WHOLE))))
    for grams in _grams(short):
        columns += [np.log1p(count(grams)).sum(1), ((count(grams) == 0) & (grams > 0)).sum(1)]
    return np.stack(columns, 1, dtype=np.float32)


def _runs(characters: Array, kept: Array) -> Iterator[tuple[Array, Array]]:
    """For each size, [phrase, start]: the keys of the runs, and of the runs with what is kept of them."""
    for size in _RUNS:
        run = text_keys(_windows(characters, size))
        yield run, mixed(run, _windows(kept, size) @ (1 << np.arange(size)) + (1 << 21))


def _grams(short: Array) -> list[Array]:
    """For each size, [phrase, start]: the keys of the abbreviation's n-grams, and 0 past its end."""
    return [mixed(text_keys(grams), _GRAM) * (grams[..., -1] > 0) for grams in (_windows(short, n) for n in _GRAMS)]


def _windows(values: Array, size: int) -> Array:
    return sliding_window_view(np.pad(values, [(0, 0), (0, size)]), size, 1)[:, : max(values.shape[1] - size + 1, 0)]


def _rows(keys: Array) -> Array:
    return (keys >> np.uint64(64 - _BITS)).astype(np.int32)
