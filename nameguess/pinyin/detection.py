"""Which columns are PinYin. A name's letters speak first; its table and the schema decide the doubtful ones."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress
from string import digits

import numpy as np
from numpy.typing import NDArray

from nameguess.pinyin.letters import LetterOdds
from nameguess.pinyin.script import has_chinese
from nameguess.ranking.arrays import Array, group_sum, owners, sizes
from nameguess.ranking.fields import load_fields
from nameguess.ranking.loading import Parts
from nameguess.ranking.terms import NAME, hashes, term
from nameguess.rules.lookups import translations
from nameguess.rules.splitting import words
from nameguess.schema.table import Table

MOST, SOME, PARTLY = 0.75, 0.2, 0.1
"""The share of PinYin names in a table that has any; the same where they are the minority; and how often they are."""
CHINESE_PRIOR = 0.02
"""The probability that a table is Chinese, before anything in the schema is seen."""
CHINESE_TEXT = 5.0
"""The log-odds that Chinese characters in a table's names, comments or values add."""
TRUST, TRUST_AMONG_PINYIN = 0.8, 0.55
"""Letters are not independent, so their odds are overstated."""
CLEAR = 12.0
"""No name counts for more than this, either way."""
KNOWN = 2.0
"""The log-odds against a name that looks like PinYin, but that only English fields know, as they do `kunnr`."""

_WORD = re.compile("[A-Za-z]{2}")
_BARE = re.compile("[^a-z]*+[a-z]??[^a-z]*+(?:id)?[^a-z]*+")
"""`x`, `z1` and `uid` say nothing of the language, and are never read as PinYin unasked."""


def pinyin_names(tables: Sequence[Table], part: Parts, is_chinese: Mapping[str, bool]) -> list[list[bool]]:
    """By table, which names get a Chinese label. `is_chinese` gives the language of known names' labels."""
    names, widths = [name for table in tables for name in table.names], sizes(table.columns for table in tables)
    letters, table_of = LetterOdds(part("chinese")), owners(widths)
    odds = (TRUST * letters.anywhere(names)).clip(-CLEAR, CLEAR)
    if (odds > 0).any():
        odds[_lookalikes(tables, names, table_of, odds, part)] = -KNOWN
    if is_chinese:
        known = np.array([is_chinese.get(name.lower()) for name in names], float)
        odds = np.where(known == 0, -CLEAR, odds + CHINESE_TEXT * (known == 1) * (odds > -2))
    series = set()
    for i in np.flatnonzero(odds > 0).tolist():
        stem = table_of.item(i), names[i].rstrip(digits)
        odds[i] *= stem not in series and bool(_WORD.search(names[i])) and not _BARE.fullmatch(names[i].lower())
        series.add(stem)  # `wgt1` to `wgt30` are one piece of evidence
    pinyin = _chinese_tables(tables, table_of, odds)[table_of]
    if pinyin.any():
        pinyin[pinyin] = [not _BARE.fullmatch(name.lower()) for name in compress(names, pinyin)]
        pinyin[pinyin] = _among_pinyin([*compress(names, pinyin)], table_of[pinyin], letters)
        share = np.bincount(table_of, pinyin, len(tables)) / widths.clip(min=1)
        english = np.flatnonzero(~pinyin & ((share >= SOME)[table_of] & (pinyin.sum() > 1) | (pinyin.mean() > 0.6)))
        pinyin[english] = [_is_translatable(names[i]) and is_chinese.get(names[i].lower(), True) for i in english]
    return [row.tolist() for row in np.split(pinyin, widths.cumsum())[:-1]]


def _known_to(names: Sequence[str], part: Parts) -> tuple[Array, Array]:
    """Which names the English fields alone know, and which the PinYin ones alone."""
    terms = term(NAME, hashes("".join(words(name)) for name in names))
    english, pinyin = (load_fields(part(f"fields/{name}")).has(terms) for name in ("english", "pinyin"))
    return english & ~pinyin, pinyin & ~english


def _is_cryptic(name: str) -> bool:
    """As `mandt` is. A Chinese team borrows plain English names, but not another system's codes."""
    return len(name) > 3 and words(name) == [name.lower()] and not _is_translatable(name)


def _lookalikes(tables: Sequence[Table], names: list[str], table_of: Array, odds: Array, part: Parts) -> Array:
    """The indices of the names that only look like PinYin.

    Those are the ones that English fields alone know, and unknown ones among many such. Where none is known to be
    PinYin, one code of another system in their table is enough.
    """
    likely = np.flatnonzero(odds > 0)
    suspects, their_tables = [names[i] for i in likely], table_of[likely]
    (in_english, in_pinyin), is_long = _known_to(suspects, part), sizes(suspects) > 3
    english, pinyin = in_english & is_long, in_pinyin & is_long
    lead = group_sum(their_tables, english - 2.0 * pinyin)
    in_such_schema = english.sum() > 2 + 2 * pinyin.sum()
    lookalike = in_english | (lead >= 2) | in_such_schema & (lead > -4)
    if not in_pinyin.any():
        beside = np.flatnonzero((odds > -CLEAR) & np.isin(table_of, their_tables))
        codes = [i for i in beside[_known_to([names[i] for i in beside], part)[0]] if _is_cryptic(names[i])]
        lookalike |= np.isin(their_tables, [t for t in {*table_of[codes]} if not _shows_chinese(tables[t])])
    return np.asarray(likely[lookalike])


def _chinese_tables(tables: Sequence[Table], table_of: Array, odds: Array) -> NDArray[np.bool_]:
    """Which tables have PinYin at all. Each table's prior is the share of the others that do."""
    mostly, partly = (
        np.bincount(table_of, np.logaddexp(np.log(share) + odds, np.log1p(-share)), len(tables))
        for share in (MOST, SOME)
    )
    evidence = np.logaddexp(mostly, partly + np.log(PARTLY)) + CHINESE_TEXT * np.array([*map(_shows_chinese, tables)])
    prior = np.full(len(tables), CHINESE_PRIOR)
    for _ in range(5):
        chinese = _logistic(np.log(prior / (1 - prior)) + evidence)
        prior = (chinese.sum() - chinese + CHINESE_PRIOR) / len(tables)
    return chinese > 0.5


def _among_pinyin(names: Sequence[str], table_of: Array, letters: LetterOdds) -> NDArray[np.bool_]:
    """Each name's prior is the share of PinYin in its table."""
    odds, share = TRUST_AMONG_PINYIN * letters.among_pinyin(names), np.full(len(names), MOST)
    for _ in range(3):
        pinyin = _logistic(np.log(share / (1 - share)) + odds)
        share = (np.bincount(table_of, pinyin)[table_of] - pinyin + 2 * MOST) / (np.bincount(table_of)[table_of] + 1)
    return pinyin > 0.5


def _is_translatable(name: str) -> bool:
    """A Chinese schema gets Chinese labels throughout, as far as its English words have usual translations."""
    return name.lower() != "id" and bool(_translatable().fullmatch("".join(words(name[:40]))))


@cache
def _translatable() -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{'|'.join(translations())})\d*){{1,6}}")


def _shows_chinese(table: Table) -> bool:
    texts = [text for column in table.columns for text in (column.name, column.comment, *column.values[:2])]
    return has_chinese("".join([table.name, table.comment, *texts]))


def _logistic(odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)
