"""What a glossary and a schema's comments teach about the names that they do not cover."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, pairwise
from math import inf, log

from nameguess.lexicon.alignment import Aligner, Link
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.reading import Kind, Reading
from nameguess.rules.lookups import abbreviations, acronyms
from nameguess.rules.splitting import words

Lesson = tuple[str, tuple[str, ...]]
"""Letters, and the words that they stand for."""

LEAD = 4.5
EXAMPLES_PER_PIECE = 12
"""A name whose pieces were each seen this often has nothing new to teach, and is not aligned."""


class Teaching:
    """From `CUST_BAL → Customer Balance`: that `bal` is balance, and that the schema speaks of customer balances."""

    def __init__(self, lexicon: Lexicon, examples: Iterable[tuple[str, str]] = ()) -> None:
        self.terms: Counter[tuple[str, ...]] = Counter()
        """How many labels have each lemma, and each pair of lemmas."""
        self.spellings: dict[str, str] = {}
        """Words that the team writes in its own letter case, like `MIPS` or `eBay`."""
        self.short_forms: set[str] = set()
        """Names of one piece that is no word. As a piece of another name, each has only its taught readings."""
        aligner, seen = Aligner(lexicon.shortening), Counter[str]()
        lessons: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for name, label in dict.fromkeys(examples):
            short, full = words(name), words(label)
            lemmas = [lexicon.lemma(word) for word in full]
            self.terms.update([*zip(lemmas), *pairwise(lemmas)])
            if not label.isupper():
                self.spellings |= {w.lower(): w for w in label.split() if w.isalnum() and w[1:] != w[1:].lower()}
            if len(short) == 1 and _is_short_form(short[0], full, lexicon):
                self.short_forms.add(short[0])
                lessons[short[0]][tuple(full)] += 1
            if full and any(seen[piece] < EXAMPLES_PER_PIECE for piece in short if not piece.isdigit()):
                seen.update(short)
                for letters, meaning in dict.fromkeys(_lessons(short, aligner.align(short, full), lexicon)):
                    lessons[letters][meaning] += 1
        self.readings = {short: _readings(short, meanings, lexicon) for short, meanings in lessons.items()}

    def contradicts(self, reading: Reading) -> bool:
        """Whether the team means something else by these letters. Shorter ones mean many things to any team."""
        taught = self.readings.get(reading.short, ()) if len(reading.short) > 2 else ()
        return bool(taught) and reading.kind != Kind.INTACT and all(r.words != reading.words for r in taught)


def _is_short_form(piece: str, label: Sequence[str], lexicon: Lexicon) -> bool:
    is_word = lexicon.kind(piece) == Kind.INTACT and piece not in abbreviations() and piece not in acronyms()
    return len(piece) > 1 and piece.isalpha() and 0 < len(label) <= 8 and piece not in label and not is_word


def _lessons(name: Sequence[str], links: Sequence[Link], lexicon: Lexicon) -> Iterator[Lesson]:
    """Each link, each run of links within a piece, and each opaque piece with the words left over beside it."""
    ends = {*accumulate(map(len, name))}
    by_piece: list[list[Link]] = [[]]
    at = 0
    for short, word in links:
        if short and at in ends:
            by_piece.append([])
        by_piece[-1].append((short, word))
        at += len(short)

    spare = tuple(word for short, word in links if not short)
    opaque = [group for group in by_piece if any(short and not word for short, word in group)]
    for group in by_piece:
        piece, meaning = "".join(short for short, _ in group), tuple(word for _, word in group if word)
        is_word = lexicon.kind(piece) == Kind.INTACT and len(piece) > 3
        if piece.isdigit() or not piece:
            continue
        if group in opaque:
            if len(name) == 1:
                meaning = tuple(word for _, word in links if word)
            elif len(opaque) == 1:
                meaning = (*(word for short, word in group if short and word), *spare)
            else:
                continue
            # For letters that have a usual reading, several other words are a description, not their meaning.
            if 0 < len(meaning) <= (1 if piece in abbreviations() else 6) and not is_word:
                yield piece, meaning
            continue
        for start, end in combinations(range(len(group) + 1), 2):
            run = group[start:end]
            if run[0][0] and run[-1][0]:
                yield "".join(short for short, _ in run), tuple(word for _, word in run)
        if len(name) == 1 and not is_word and len(meaning) <= 8:
            yield piece, meaning


def _readings(short: str, meanings: Counter[tuple[str, ...]], lexicon: Lexicon) -> list[Reading]:
    """The longer a short form and the more often it was seen, the less likely that it is met again by chance.

    From three letters on, the team's meaning starts ahead of whatever the letters mean elsewhere.
    """
    readings = []
    rival = lexicon.promise(short) if len(short) > 2 and lexicon.kind(short) != Kind.INTACT else -inf
    for meaning, count in meanings.most_common(5):
        if meaning != (short,) or lexicon.kind(short) != Kind.INTACT:
            base = max({1: -8.5, 2: -7.0}.get(len(short), -6.0), rival + LEAD)
            promise = base + log(count / meanings.total()) + 0.5 * log(min(count, 20))
            usual = max((r.promise for r in lexicon.readings(short) if r.words == meaning), default=promise - 1)
            readings.append(lexicon.hint(short, meaning, Kind.TAUGHT, max(promise, usual + 1)))
    return readings
