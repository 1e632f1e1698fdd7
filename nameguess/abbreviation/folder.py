"""A model folder: compressed arrays, read without pickle."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.abbreviator import Abbreviator
from nameguess.abbreviation.model.crf import TAGS, Crf
from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.model.model import Model, named
from nameguess.abbreviation.model.words import Words
from nameguess.abbreviation.search.evidence import Evidence
from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.ranking.loading import read_arrays
from nameguess.ranking.weights import Scorer

FORMAT = 2
"""Raise it when the features or the table of words change: older weights then mean nothing."""
WORDS, WEIGHTS = "words.npz", "weights.npz"
_SCORERS, _LAYERS = ("tagger", "ranker", "finder"), ("direct", "hidden", "bias", "out")


def save_words(words: Words, folder: Path) -> None:
    """The gaps between sorted keys take half the room of the keys."""
    _save(vars(words) | {"keys": np.diff(words.keys, prepend=np.uint32(0))}, folder / WORDS)


@cache
def shipped_words() -> Words:
    """Every model is trained on, and reads, this one table."""
    arrays = _load(SHIPPED / WORDS)
    return Words(**arrays | {"keys": arrays["keys"].cumsum(dtype=np.uint32)})


def save_abbreviator(abbreviator: Abbreviator, folder: Path) -> None:
    """The hashed tables are mostly zeros, so each is saved as a bit for each cell, and the other values."""
    model = abbreviator.model
    arrays = {name: np.array(values) for name, values in vars(abbreviator.evidence).items()}
    for name, table in {"crf": model.crf.weights, "traits": model.trait_weights, "pieces": model.pieces}.items():
        arrays |= {f"{name}.used": np.packbits(table != 0), name: table[table != 0]}
    for name in _SCORERS:
        arrays |= {f"{name}.{layer}": getattr(getattr(model, name), layer).astype(np.float16) for layer in _LAYERS}
    _save(arrays | {"transitions": model.crf.transitions}, folder / WEIGHTS)


def load_abbreviator(folder: Path) -> Abbreviator:
    arrays = _load(folder / WEIGHTS)

    def table(name: str) -> Array:
        used = np.unpackbits(arrays[f"{name}.used"]).view(bool)
        values = np.zeros(len(used), arrays[name].dtype)
        values[used] = arrays[name]
        return values

    def scorer(name: str) -> Scorer:
        layers = [arrays[f"{name}.{layer}"].astype(np.float32) for layer in _LAYERS]
        return Scorer([*named(layers[0])], *layers)

    if "pieces" in arrays:
        crf = Crf(table("crf").reshape(-1, len(TAGS)), arrays["transitions"])
        model = Model(shipped_words(), crf, table("traits"), table("pieces"), *map(scorer, _SCORERS))
    else:
        logging.getLogger("nameguess").warning(
            f"{folder}: its CRF, traits and evidence are used, but its networks are for an older ranker, "
            "so the shipped ones stand in. Train it again to fit its own."
        )
        crf = Crf(arrays["crf"], arrays["transitions"])
        model = replace(load_abbreviator(SHIPPED).model, crf=crf, trait_weights=arrays["traits"])
    return Abbreviator(model, Evidence(*(arrays[name].tolist() for name in ("patterns", "weights", "trust"))))


def _save(arrays: Mapping[str, Array], path: Path) -> None:
    with replacing(path) as draft:
        np.savez_compressed(draft, allow_pickle=False, format=FORMAT, **arrays)


def _load(path: Path) -> dict[str, Array]:
    try:
        arrays = read_arrays(path)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise NameguessError(f"{path}: not part of an abbreviation model: {first_line(error)}") from error
    if (version := arrays.pop("format", None)) not in (1, FORMAT):
        raise NameguessError(f"{path}: its format is {version} and this nameguess reads {FORMAT}: train it again")
    return arrays
