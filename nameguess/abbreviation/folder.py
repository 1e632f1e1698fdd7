"""A model folder: compressed arrays, read without pickle."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.abbreviator import Abbreviator
from nameguess.abbreviation.model.crf import Crf
from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.model.model import Model
from nameguess.abbreviation.model.words import Words
from nameguess.abbreviation.search.evidence import Evidence
from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.ranking.loading import read_arrays

FORMAT = 1
"""Raise it when the features or the table of words change: older weights then mean nothing."""
WORDS, WEIGHTS = "words.npz", "weights.npz"


def save_words(words: Words, folder: Path) -> None:
    """The gaps between sorted keys take half the room of the keys."""
    _save(vars(words) | {"keys": np.diff(words.keys, prepend=np.uint32(0))}, folder / WORDS)


@cache
def shipped_words() -> Words:
    """Every model is trained on, and reads, this one table."""
    arrays = _load(SHIPPED / WORDS)
    return Words(**arrays | {"keys": arrays["keys"].cumsum(dtype=np.uint32)})


def save_abbreviator(abbreviator: Abbreviator, folder: Path) -> None:
    model = abbreviator.model
    arrays = {"crf": model.crf.weights, "transitions": model.crf.transitions, "traits": model.trait_weights}
    arrays |= {name: np.array(values) for name, values in vars(abbreviator.evidence).items()}
    for number, network in enumerate(model.networks):
        arrays |= {f"{number}.{name}": values.astype(np.float16) for name, values in network.items()}
    _save(arrays, folder / WEIGHTS)


def load_abbreviator(folder: Path) -> Abbreviator:
    arrays = _load(folder / WEIGHTS)
    crf, traits = Crf(arrays.pop("crf"), arrays.pop("transitions")), arrays.pop("traits")
    evidence = Evidence(*(arrays.pop(name).tolist() for name in ("patterns", "weights", "trust")))
    networks: dict[str, dict[str, Array]] = defaultdict(dict)
    for key, values in arrays.items():
        number, name = key.split(".")
        networks[number][name] = values.astype(np.float32)
    return Abbreviator(Model(shipped_words(), crf, traits, list(networks.values())), evidence)


def _save(arrays: Mapping[str, Array], path: Path) -> None:
    with replacing(path) as draft:
        np.savez_compressed(draft, allow_pickle=False, format=FORMAT, **arrays)


def _load(path: Path) -> dict[str, Array]:
    try:
        arrays = read_arrays(path)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise NameguessError(f"{path}: not part of an abbreviation model: {first_line(error)}") from error
    if (version := arrays.pop("format", None)) != FORMAT:
        raise NameguessError(f"{path}: its format is {version} and this nameguess reads {FORMAT}: train it again")
    return arrays
