"""The features that only English has."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nameguess.english.lexicon import Lexicon
from nameguess.english.suitability import Suitability, sum_by
from nameguess.ranking.arrays import combined, distinct, integers, opens
from nameguess.ranking.candidates import Candidates
from nameguess.ranking.features import Feature
from nameguess.ranking.ngrams import END, NUMBER, START, UNKNOWN
from nameguess.ranking.readings import Kind, Link
from nameguess.ranking.values import value_kind, value_words
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import SYMBOLS


class Traits(NamedTuple):
    """Of one link. A path has the sum of its links' traits."""

    usual: bool
    unusual: bool
    word_changed: bool
    form_kept: bool
    lone_letter: bool
    initial: bool
    two_letters: bool
    three_letters: bool
    cut_off: bool
    no_vowels: bool
    phrase: bool
    extra_words: int
    new_words: int
    omitted_of: bool
    inflected: bool


SENTENCES = Traits(
    *(  # type: ignore[arg-type]
        "It reads short forms as the lookups usually do.",
        "It reads short forms otherwise than the lookups usually do.",
        "It changes letters that are a word as they stand.",
        "It leaves a well-known short form as it is.",
        "It leaves a lone letter as it is.",
        "It reads one letter as a word.",
        "It reads two letters as a word.",
        "It reads three letters as a word.",
        "It reads letters as the start of a word.",
        "It reads consonants as a word without its vowels.",
        "It reads some letters as several words.",
        "It reads some letters as more than three words.",
        "It has words that the lexicon lacks.",
        'It restores an "of".',
        "It adds an ending that the letters do not show.",
    )
)


def shape(c: Candidates, lexicon: Lexicon) -> Iterator[Feature]:
    traits = np.frombuffer(b"".join([_traits(link, lexicon) for link in c.links]), np.uint8).reshape(-1, len(SENTENCES))
    for name, sentence, values in zip(Traits._fields, SENTENCES, traits.T, strict=True):
        yield Feature(name.replace("_", " "), str(sentence), c.sum_links(values))
    rarity = c.sum_links(c.channels * np.isin(c.kinds, [Kind.RARE, Kind.FOREIGN, Kind.UNKNOWN]))
    yield Feature("rarity", "What it leaves alone looks like a word.", rarity.clip(min=-40))
    yield Feature("prefix", "What it leaves out means little.", c.sum_links(c.channels * (c.kinds == Kind.DROPPED)))
    from_title = c.sum_links(c.letter_counts * (c.kinds == Kind.TITLE))
    yield Feature("title letters", "It reads this many letters as initials of the table's name.", from_title)
    pieces = integers(map(len, c.pieces))[c.column_of_path]
    joins = (c.sum_links(c.letter_counts > 0) - pieces).clip(min=0)
    yield Feature("pieces", "The name has this many pieces.", pieces)
    yield Feature("joins", "It cuts pieces into several words.", joins)
    yield Feature("joins despite separators", "It cuts pieces though the name has separators.", joins * (pieces > 1))


def meaning(c: Candidates, lexicon: Lexicon, network: Suitability) -> Iterator[Feature]:
    path, link = c.path_of_step[c.step_of_atom], c.link_of_step[c.step_of_atom]
    column, first, token = c.column_of_path[path], opens(path), c.phrases.atom_tokens[c.atom_places]
    last = np.roll(first, -1)

    def sums(of_words: np.ndarray) -> np.ndarray:
        return np.bincount(path, of_words, len(c.scores))

    kind = integers(-1 if (found := value_kind(each)) is None else found for each in c.columns)[column]
    known = (token < len(lexicon.value_affinities)) & (kind >= 0)
    affinity = lexicon.value_affinities[token * known, last.astype(np.intp), kind] * known
    yield Feature("values", "Its words go with this kind of values.", sums(affinity * ~last))
    yield Feature("values, last word", "Its last word goes with this kind of values.", sums(affinity * last))
    in_values = [i << 20 | lexicon.token(word) for i, each in enumerate(c.columns) for word in value_words(each)]
    shown = np.isin(column << 20 | token, in_values) * (token != lexicon.ngrams.unknown)
    yield Feature("word in values", "The values have its words.", sums(shown * -lexicon.ngrams.unigrams[token] / 8))

    meanings, (tokens, again) = network.meanings, distinct(token)
    word = integers(meanings.number(lexicon.ngrams.tokens[each]) for each in tokens.tolist())[again]
    before = np.where(first, meanings.number(START), np.roll(word, 1))
    after = np.where(last, meanings.number(END), np.roll(word, -1))
    cells, cell = distinct(column << 20 | word)
    mass = np.bincount(cell, c.belief[path])
    cells, mass = cells[mass > 0.02], mass[mass > 0.02]
    own = meanings.sums(cells & 0xFFFFF, cells >> 20, len(c.columns), mass)
    others = sum_by(c.table_of_column, own, len(c.tables))[c.table_of_column] - own
    around = meanings.surroundings(others, meanings.gists(c.titles)[c.table_of_column], c.columns)
    suits = network.score(word, combined(column << 20 | before, after), before, after, column, around)
    suits *= ~np.isin(word, [meanings.number(NUMBER), meanings.number(UNKNOWN)])
    yield Feature("suitability", "Its words suit their neighbours, the table and the values.", sums(suits))
    yield Feature("unsuitability", "None of its words is out of place.", sums(suits.clip(max=0)))
    hinted = np.isin(c.kinds, [Kind.NEARBY, Kind.TITLE, Kind.TAUGHT, Kind.FIELD, Kind.STOCK])[link]
    yield Feature("suitability of hints", "So do those that a field or the schema suggests.", sums(suits * hinted))


@lru_cache(maxsize=2**16)
def _traits(link: Link, lexicon: Lexicon) -> bytes:
    letters, phrase = link
    changed, size, words = phrase not in (letters, "") and letters not in SYMBOLS, len(letters), phrase.split()[:99]
    usual, one_word = _usual_reading(letters), changed and len(words) == 1
    traits = Traits(
        usual=changed and usual == phrase,
        unusual=changed and usual not in ("", phrase),
        word_changed=changed and size > 2 and letters in lexicon.ngrams.ids,
        form_kept=phrase == letters and usual not in ("", letters) and letters not in lexicon.ngrams.ids,
        lone_letter=phrase == letters and size == 1 and letters.isalpha(),
        initial=one_word and size == 1,
        two_letters=one_word and size == 2,
        three_letters=one_word and size == 3,
        cut_off=one_word and size > 1 and phrase.startswith(letters),
        no_vowels=one_word and not phrase.startswith(letters) and not {*letters[1:]} & {*"aeiou"},
        phrase=len(words) > 1,
        extra_words=max(len(words) - 3, 0),
        new_words=changed * sum(word not in lexicon.ngrams.ids and word.isalpha() for word in words),
        omitted_of=link == ("", "of"),
        inflected=changed and lexicon.lemmas.get(phrase, phrase) != phrase and phrase[-1] != letters[-1:],
    )
    return bytes(traits)


def _usual_reading(letters: str) -> str:
    """What the lookups take the letters for, out of context."""
    acronym = acronyms().get(letters)
    if len(letters) > 1 and letters in abbreviations():
        first = abbreviations()[letters][0]
        return letters if acronym and acronym.kept and " " in first else first
    return "" if acronym is None or len(letters) < 2 else letters if acronym.kept else acronym.expansion
