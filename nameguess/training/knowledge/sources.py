"""The labelled tables of one field. A model writes them as text, with one table a line:

    # The field's title
    # some words that describe it
    TABLE=table label: NAME=label|NAME=label

A Chinese column may be only a label, whose name is then its PinYin initials.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from nameguess.evaluation.labelled import LabelledTable
from nameguess.pinyin.script import has_chinese, runs
from nameguess.ranking.language import Language
from nameguess.rules.lookups import abbreviations
from nameguess.rules.splitting import words
from nameguess.schema.table import Table
from nameguess.training.written import TEXT

SHORT_FORMS = "short forms"
"""The name of the table that lists parts of names, not whole ones."""
HELD_OUT = 4
"""One written field in so many is kept from the lexicon that the weights are fitted against."""


@dataclass(frozen=True)
class Source:
    key: str
    title: str
    keywords: str
    tables: list[LabelledTable]
    is_ours: bool = True
    """Whether its names may be stored with their labels. Of others' dictionaries, only counts are."""

    @property
    def is_chinese(self) -> bool:
        return 2 * sum(table.is_chinese for table in self.tables) > len(self.tables)

    @property
    def is_held_out(self) -> bool:
        return not self.is_ours or crc32(self.key.encode()) % HELD_OUT == 0

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each distinct name with its label."""
        pairs = (pair for each in self.tables for pair in zip(each.table.names, each.labels, strict=True))
        return [*dict.fromkeys((name, label) for name, label in pairs if label)]


def written_sources(*folders: Path) -> list[Source]:
    """The project's own fields, or those in some folders."""
    paths = (path for folder in folders or [TEXT / "fields"] for path in sorted(folder.rglob("*.txt")))
    return [parse_source(path.stem, path.read_text("utf-8")) for path in paths]


def parse_source(key: str, text: str) -> Source:
    lines = [line.strip() for line in text.splitlines()]
    title, keywords = [*(line.lstrip("# ") for line in lines if line.startswith("#")), key, ""][:2]
    rows = (line.partition(": ") for line in lines if not line.startswith("#"))
    tables, titles = [], []
    for heading, _, cells in rows:
        if pairs := [*_pairs(cells.split("|"))]:
            named = [*_pairs([heading])]
            titles += named
            tables.append(labelled_table(named[0][0] if named else heading, pairs))
    return Source(key, title, keywords, [*tables, *([labelled_table("", titles)] if titles else [])])


def is_spelled_out(language: Language, label: str) -> bool:
    """Some dictionaries leave short forms such as "Qty" in their labels, which would teach us to do the same."""
    return not label.isascii() or not any(w in abbreviations() and w not in language.ngrams.ids for w in words(label))


def initials(label: str) -> str:
    from pypinyin import Style, lazy_pinyin

    return "".join(r if r.isascii() else "".join(lazy_pinyin(r, Style.FIRST_LETTER)) for r in runs(label)).upper()


def _pairs(cells: Iterable[str]) -> Iterator[tuple[str, str]]:
    for name, _, label in (cell.strip().rpartition("=") for cell in cells):
        if label and (name or has_chinese(label)):
            yield name.strip() or initials(label), label.strip()


def labelled_table(name: str, pairs: list[tuple[str, str]]) -> LabelledTable:
    names, labels = zip(*pairs, strict=True)
    return LabelledTable(Table.from_rows(name, names), labels)
