"""PinYin, as the ranking sees it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from nameguess.pinyin.alignment import align
from nameguess.pinyin.lexicon import ChineseLexicon, load_chinese_lexicon
from nameguess.pinyin.proposer import Proposer, pieces_of
from nameguess.pinyin.script import has_chinese, name_in_comment
from nameguess.pinyin.segmentation import characters_of
from nameguess.pinyin.values import called_for
from nameguess.ranking.arrays import members
from nameguess.ranking.candidates import Candidates
from nameguess.ranking.features import Feature
from nameguess.ranking.knowledge import Knowledge
from nameguess.ranking.language import Language, Pieces, Step, Title
from nameguess.ranking.loading import Parts
from nameguess.ranking.readings import Kind, Link
from nameguess.ranking.search import Beam
from nameguess.rules.lookups import translations
from nameguess.rules.splitting import pieces
from nameguess.schema.table import Table

INITIALS, SYLLABLES, SYNONYM, LATIN = range(4)
"""The styles of a link."""


class PinYin(Language):
    name = "pinyin"
    beam = Beam(width=14, paths=28, margin=11.0, slack=11.0)
    longest_lesson = 3

    def __init__(self, lexicon: ChineseLexicon) -> None:
        super().__init__()
        self.lexicon, self.ngrams, self.atom_ngrams = lexicon, lexicon.words, lexicon.characters

    def heading(self, table: Table) -> str:
        return name_in_comment(table.comment) or table.name

    def atoms(self, phrase: str) -> Sequence[str]:
        return characters_of(tuple(phrase.split()))

    def pieces(self, name: str) -> Pieces:
        return pieces_of(name)

    def align(self, name: str, label: str) -> list[Link]:
        return align(self.lexicon, "".join(pieces_of(name)), self.lexicon.segment(name_in_comment(label)))

    def is_binding(self, link: Link, is_whole_name: bool) -> bool:
        """Two initials spell hundreds of words, and any schema uses several of them."""
        return len(link.letters) > 2 and link.letters.isalpha() and has_chinese(link.phrase)

    def style(self, link: Link) -> int:
        characters = len(link.phrase) - link.phrase.count(" ")
        if not has_chinese(link.phrase):
            return LATIN
        if (link.letters in translations() and len(link.letters) != characters) or len(link.letters) < characters:
            return SYNONYM
        return INITIALS if len(link.letters) <= characters + 1 - (characters == 1) else SYLLABLES

    def proposer(self, knowledge: Knowledge, tables: Sequence[Table], titles: Sequence[Title]) -> Proposer:
        return Proposer(self.lexicon, knowledge)

    def shape(self, c: Candidates) -> Iterator[Feature]:
        phrases, styles = c.phrases, c.by_link(self.style)
        counts = np.bincount(c.path_of_step, phrases.word_counts[c.link_of_step], len(c.scores)).astype(np.int64)
        tokens = np.insert(
            phrases.tokens[members(phrases.word_counts, c.link_of_step)], counts.cumsum(), self.ngrams.end
        )
        path = np.arange(len(counts)).repeat(counts + 1)
        fluency = np.bincount(path, self.ngrams.in_sequence(path, tokens, self.ngrams.start))
        yield Feature("word fluency", "Its words are likely in a header, in this order.", fluency)
        yield Feature("words", "It has this many words.", counts)
        lone = c.by_link(lambda link: sum(len(word) == 1 and not word.isascii() for word in link.phrase.split()))
        yield Feature("lone characters", "It has words of one character.", c.sum_links(lone))
        for style, name in enumerate(["initials", "whole syllables", "synonyms", "Latin"]):
            yield Feature(name, f"It reads letters as {name}.", c.sum_links(phrases.atom_counts * (styles == style)))
        rarity = c.sum_links(c.channels * np.isin(c.kinds, [Kind.RARE, Kind.UNKNOWN, Kind.DROPPED]))
        yield Feature("rarity", "What it leaves alone looks English, or like a prefix.", rarity)

    def meaning(self, c: Candidates) -> Iterator[Feature]:
        cues, found = [called_for(column, self.lexicon) for column in c.columns], np.zeros(len(c.scores))
        for path in np.flatnonzero(np.array([*map(bool, cues)])[c.column_of_path]).tolist():
            found[path] = sum(map(c.text(path).replace(" ", "").__contains__, cues[c.column_of_path[path]]))
        yield Feature("values", "It has the words that the values call for.", np.sqrt(found))

    def render(self, name: str, steps: tuple[Step, ...], spellings: Mapping[str, str]) -> str:
        """Short Latin parts are acronyms (用户ID), and longer ones stay as written. So does an unread name."""
        words = [word for link, _ in steps for word in link.phrase.split()]
        if not any(map(has_chinese, words)) or not name.isascii():
            return name.upper() if name.lower() == "id" else name
        written, label = {piece.lower(): piece for piece in pieces(name)}, ""
        for word in words:
            apart = label[-1:].isdigit() and word.isdigit()
            label += "_" * apart + (word.upper() if len(word) <= 3 else written.get(word, word))
        return label


_pinyin = lru_cache(maxsize=2)(PinYin)


def load_pinyin(part: Parts) -> PinYin:
    return _pinyin(load_chinese_lexicon(part("chinese")))
