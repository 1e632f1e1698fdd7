"""An edge of the word lattice."""

from dataclasses import dataclass
from enum import IntEnum

from nameguess.lexicon.ngrams import UNKNOWN, NGrams


class Kind(IntEnum):
    INTACT = 0
    """A word, a number, or an acronym that labels keep."""
    RARE = 1
    """A word or a proper name that is too rare to be guessed from a short form."""
    FOREIGN = 2
    UNKNOWN = 3
    """Letters that nothing explains, left alone."""
    SHORTENED = 4
    LISTED = 5
    """A conventional short form, found in a lookup or in real pairs."""
    OMITTED = 6
    """A small word that the name leaves out."""
    NEARBY = 7
    """Words from the table's own name, or from another table's."""
    TAUGHT = 8
    """From the glossary, or from the schema's comments."""
    CLIPPED = 9
    """The start of a word that is in use as a word itself, like `max` or `info`, left alone."""
    ACRONYM = 10
    """An acronym, spelled out."""


@dataclass(slots=True, eq=False)
class Reading:
    """Some letters of a name, and the words that they may stand for."""

    short: str
    words: tuple[str, ...]
    kind: Kind
    channel: float
    """log P(short | words)"""
    tokens: tuple[str, ...]
    """The words as the n-grams know them."""
    unigram: float
    """log P(the first token)"""
    cost: float
    """What it adds to a path in any context: `channel`, and the n-gram score of the tokens after the first."""

    @property
    def promise(self) -> float:
        """Its score out of context."""
        return self.unigram + self.cost


class ReadingMaker:
    """What the lexicons of all languages share."""

    ngrams: NGrams

    def reading(self, short: str, words: tuple[str, ...], kind: Kind, channel: float) -> Reading:
        tokens = tuple(map(self.ngrams.token, words))
        cost = channel
        for i in range(1, len(tokens)):
            cost += self.ngrams.log_probability(tokens[i - 2] if i > 1 else UNKNOWN, tokens[i - 1], tokens[i])
        return Reading(short, words, kind, channel, tokens, self.ngrams.unigrams[tokens[0]], cost)

    def hint(self, short: str, words: tuple[str, ...], kind: Kind, promise: float) -> Reading:
        """A reading that context vouches for: it has the given promise, however rare its words are elsewhere."""
        return self.reading(short, words, kind, promise - self.reading(short, words, kind, 0.0).promise)
