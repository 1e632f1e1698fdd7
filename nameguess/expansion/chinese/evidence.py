"""What speaks for each Chinese candidate by itself: its words, its spelling, its column's values and the glossary."""

from collections import Counter

import numpy as np

from nameguess.expansion.candidates import Candidates, Features, Floats, owners
from nameguess.expansion.chinese.teaching import ChineseTeaching
from nameguess.expansion.chinese.values import called_for
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.segmentation import characters_of
from nameguess.lexicon.chinese.terms import NAME, Words, hashes
from nameguess.lexicon.reading import Kind, Reading


def own_evidence(c: Candidates, names: list[Words], lexicon: ChineseLexicon, teaching: ChineseTeaching) -> Features:
    """`names` holds the words of each path."""
    texts, columns, distinct = ["".join(name) for name in names], c.column_of_path.tolist(), dict.fromkeys(names)
    place = np.array([*map({name: i for i, name in enumerate(distinct)}.__getitem__, names)])
    known = lexicon.memory.weights[lexicon.memory.rows(hashes(texts, NAME))]
    cues = [called_for(column.column, lexicon) for column in c.columns]
    labels = [teaching.labels.get("".join(column.pieces), _NONE) for column in c.columns]
    taught = np.array([labels[i].get(text, 0) for text, i in zip(texts, columns, strict=True)])
    return {
        "words": lexicon.words.of_names([*distinct])[place],
        "characters": lexicon.characters.of_names([*map(characters_of, distinct)])[place],
        "common name": np.log1p(known),
        "very common name": (np.log1p(known) - 3).clip(min=0),
        "values": np.sqrt([sum(map(text.__contains__, cues[i])) for text, i in zip(texts, columns, strict=True)]),
        "taught name": (taught > 0).astype(float),
        "often taught": np.log(taught.clip(min=1)),
        **_readings(c, lexicon, teaching),
    }


def habits(c: Candidates, own: Features, belief: Floats) -> Features:
    """Whether the table's other names are in initials, in whole syllables or in both."""
    features: Features = {}
    for style in ("initials", "whole syllables"):
        has = own[style] > 0
        used = c.per_column(belief * has)
        others = np.bincount(c.table_of_column, used)[c.table_of_column] - used
        share = (others + 0.5) / np.bincount(c.table_of_column)[c.table_of_column]
        features[f"usual {style}"] = np.where(has, np.log(share)[c.column_of_path], 0.0)
    return features


_NONE: Counter[str] = Counter()


def _readings(c: Candidates, lexicon: ChineseLexicon, teaching: ChineseTeaching) -> Features:
    """Each reading is described once, and each path is the sum of its readings."""
    number = {reading: i for i, reading in enumerate(c.readings)}
    rows = np.array([*map(_described, c.readings)]).reshape(-1, len(_DESCRIBED))
    described = dict(zip(_DESCRIBED, rows.T, strict=True)) | {"taught letters": _gains(c.readings, lexicon, teaching)}
    used = np.array([number[reading] for path in c.paths for reading in path.readings], np.intp)
    path = owners([len(path.readings) for path in c.paths])
    return {name: np.bincount(path, values[used], len(c.paths)).astype(float) for name, values in described.items()}


def _gains(readings: list[Reading], lexicon: ChineseLexicon, teaching: ChineseTeaching) -> Floats:
    """The log of how much likelier the glossary makes each reading's words. A lone letter proves nothing."""
    seen = np.array(
        [(r.short in teaching.lessons and teaching.lessons[r.short][r.words]) * (len(r.short) > 1) for r in readings]
    )
    taught, gains = np.flatnonzero(seen), np.zeros(len(readings))
    usual = lexicon.characters.of_names([characters_of(readings[i].words) for i in taught])
    gains[taught] = np.logaddexp(0, np.log(seen[taught] / (teaching.size + 30)) - usual)
    return gains


_DESCRIBED = ["length", "lone characters", "initials", "whole syllables", "spelling", "left alone", "prefix"]
_DESCRIBED += ["synonyms", "synonym strength"]


def _described(reading: Reading) -> list[float]:
    """In the order of `_DESCRIBED`."""
    kind, sizes = reading.kind, [len(word) for word in reading.words if not word.isascii()]
    spelled = sum(sizes) * (kind not in (Kind.LISTED, Kind.FOREIGN))
    in_full = len(reading.short) > sum(map(len, reading.words))
    return [
        len(sizes),
        sizes.count(1),
        spelled * (not in_full),
        spelled * in_full,
        reading.channel * (kind == Kind.SHORTENED),
        reading.channel * (kind in (Kind.RARE, Kind.UNKNOWN)),
        reading.channel * (kind == Kind.OMITTED),
        kind == Kind.LISTED,
        reading.channel * (kind == Kind.LISTED),
    ]
