"""Refuse the dictionary flow's files before any work starts, since some are read only after every fold."""

from pathlib import Path

from nameguess.abbreviation.lists import read_full_forms
from nameguess.errors import NameguessError
from nameguess.training.abbreviation.pairs import FEWEST_PAIRS, Pair, read_pairs, split, usable
from nameguess.training.abbreviation.settings import DictionarySettings


def check_files(config: DictionarySettings) -> None:
    if not any(read_full_forms(Path(config.full_forms))):  # as a failed export leaves it
        raise NameguessError(f"{config.full_forms}: the list is empty, and would replace the dictionary with nothing")
    if not config.train:
        return
    pairs = read_pairs(Path(config.train))
    if usable(pairs) < FEWEST_PAIRS:
        raise NameguessError(f"{config.train}: training needs {FEWEST_PAIRS} pairs with an abbreviation")
    if config.test and set(read_pairs(Path(config.test))) <= set(pairs):
        raise NameguessError(f"{config.test}: all its pairs are in train; measure on pairs that are held out")
    if not all(_is_enough(*split(pairs, config.folds, fold)) for fold in range(config.folds)):
        raise NameguessError(f"{config.train}: too few pairs for {config.folds} folds; add some, or set folds=0")


def _is_enough(known: list[Pair], held: list[Pair]) -> bool:
    return usable(known) >= FEWEST_PAIRS and usable(held) > 0
