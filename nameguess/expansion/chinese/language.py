"""Which columns are PinYin. A name's letters speak first; its table and the schema decide the doubtful ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nameguess.lexicon.chinese.letters import LetterOdds
from nameguess.lexicon.chinese.script import has_chinese
from nameguess.schema.table import Table

PINYIN_SHARE, STRAY_SHARE = 0.8, 1e-4
"""The share of PinYin names in a Chinese table, and in an English one."""
CHINESE_PRIOR = 0.02
"""The probability that a table is Chinese, before anything in the schema is seen."""
CHINESE_TEXT = 5.0
"""The log-odds that Chinese characters in a table's names, comments or values add."""
TRUST = 0.8
"""Letters are not independent, so their odds are overstated."""


def pinyin_chances(tables: Sequence[Table], letters: LetterOdds, taught: frozenset[str] = frozenset()) -> list[NDArray[np.float64]]:
    """For each table, the probability that each of its names is PinYin. `taught` names have Chinese labels."""
    names = [name for table in tables for name in table.names]
    table_of = np.repeat(np.arange(len(tables)), [len(table.columns) for table in tables])
    odds = (TRUST * letters.of(names)).clip(-30, 30)
    if taught:
        odds += CHINESE_TEXT * np.array([name.lower() in taught for name in names])
    if_chinese = np.logaddexp(np.log(PINYIN_SHARE) + odds, np.log1p(-PINYIN_SHARE))
    if_english = np.logaddexp(np.log(STRAY_SHARE) + odds, np.log1p(-STRAY_SHARE))
    evidence = np.bincount(table_of, if_chinese - if_english, len(tables)) + CHINESE_TEXT * np.array([*map(_shows_chinese, tables)])

    prior = np.full(len(tables), CHINESE_PRIOR)
    for _ in range(5):
        chinese = _logistic(np.log(prior / (1 - prior)) + evidence)
        prior = (chinese.sum() - chinese + CHINESE_PRIOR) / len(tables)
    chances = chinese[table_of] * PINYIN_SHARE * np.exp(odds - if_chinese) + (1 - chinese[table_of]) * STRAY_SHARE * np.exp(odds - if_english)
    return np.split(chances, np.cumsum([len(table.columns) for table in tables]))[:-1]


def _shows_chinese(table: Table) -> bool:
    texts = [text for column in table.columns for text in (column.name, column.comment, *column.values[:2])]
    return has_chinese("".join([table.name, table.comment, *texts]))


def _logistic(odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return (1 + np.tanh(odds / 2)) / 2
