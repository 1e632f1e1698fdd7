"""English, as the ranking sees it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from nameguess.english import features
from nameguess.english.alignment import align
from nameguess.english.labels import render
from nameguess.english.lexicon import Lexicon, load_lexicon
from nameguess.english.proposer import Proposer, pieces_of
from nameguess.english.suitability import Suitability, load_suitability
from nameguess.ranking.candidates import Candidates
from nameguess.ranking.features import Feature
from nameguess.ranking.knowledge import Knowledge
from nameguess.ranking.language import Language, Pieces, Step, Title
from nameguess.ranking.loading import Parts
from nameguess.ranking.readings import Kind, Link
from nameguess.ranking.search import Beam
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import words
from nameguess.schema.table import Table


class English(Language):
    name = "english"
    beam = Beam(width=8, paths=14, margin=9.0, slack=8.0)

    def __init__(self, lexicon: Lexicon, network: Suitability) -> None:
        super().__init__()
        self.lexicon, self._network, self.fillers = lexicon, network, lexicon.fillers
        self.ngrams = self.atom_ngrams = lexicon.ngrams

    def token(self, word: str) -> int:
        return self.lexicon.token(word)

    def lemma(self, atom: str) -> str:
        return self.lexicon.lemmas.get(atom, atom)

    def title_words(self, link: Link) -> Sequence[str]:
        """The search alone is too rough to change a word, or to spell out one letter."""
        if len(link.letters) < 2:
            return ()
        return [link.letters] if self.lexicon.is_word(link.letters) else link.phrase.split()

    def atoms(self, phrase: str) -> Sequence[str]:
        return phrase.split()

    def pieces(self, name: str) -> Pieces:
        return pieces_of(name)

    def align(self, name: str, label: str) -> list[Link]:
        return align(pieces_of(name), words(label))

    def is_binding(self, link: Link, is_whole_name: bool) -> bool:
        """A word means itself, and two letters mean many things to any team, unless an entry says otherwise."""
        letters = link.letters
        is_word = self.lexicon.kind(letters) == Kind.INTACT
        if is_whole_name:
            is_word &= letters not in abbreviations() and letters not in acronyms()
        return (
            len(letters) > 2 - is_whole_name
            and letters.isalpha()
            and letters not in link.phrase.split()
            and not is_word
        )

    def style(self, link: Link) -> int:
        letters, phrase = link
        if letters == phrase or not letters or not phrase:
            return (letters == phrase) * (2 + (len(letters) > 4)) + (not phrase)
        how = 0 if " " in phrase else 1 if phrase.startswith(letters) else 2 + bool({*letters[1:]} & {*"aeiou"})
        return min(len(letters), 6) * 4 + how

    def proposer(self, knowledge: Knowledge, tables: Sequence[Table], titles: Sequence[Title]) -> Proposer:
        return Proposer(self.lexicon, knowledge, tables, titles)

    def shape(self, candidates: Candidates) -> Iterator[Feature]:
        return features.shape(candidates, self.lexicon)

    def meaning(self, candidates: Candidates) -> Iterator[Feature]:
        return features.meaning(candidates, self.lexicon, self._network)

    def render(self, name: str, steps: tuple[Step, ...], spellings: Mapping[str, str]) -> str:
        return render(name, steps, spellings)


_english = lru_cache(maxsize=2)(English)


def load_english(part: Parts) -> English:
    return _english(load_lexicon(part("lexicon")), load_suitability(part("suitability")))
