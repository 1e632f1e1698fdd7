"""What answers say about the pieces of other names: `cust_sk → Customer Surrogate Key` also reads `prod_sk`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from math import prod
from typing import NamedTuple

from nameguess.english.alignment import SMALL_WORDS
from nameguess.english.word_order import CLASS_WORDS, head_last
from nameguess.expansion.learning.weighing import SUREST, agreed, disputed
from nameguess.expansion.ranked import load_language
from nameguess.formats.glossary import Entry
from nameguess.models.folder import ModelFolder
from nameguess.pinyin.script import has_chinese
from nameguess.ranking.language import Language
from nameguess.ranking.readings import Kind, Link
from nameguess.ranking.verdicts import RULES
from nameguess.rules.lookups import abbreviations
from nameguess.rules.splitting import words
from nameguess.schema.expansion import Guess, Part

PLAIN, TAUGHT = RULES[Kind.INTACT], RULES[Kind.TAUGHT]
ELSEWHERE = 0.95
"""The chance that a piece of one name means the same in another."""
USUAL = 0.985
"""The confidence in a short form that is known for one meaning only, as `amt` is."""
WITNESSES = 6
"""The newest so many answers with a piece say what it means."""

LanguageOf = Callable[[str], Language]
"""Of a label."""

_KINDS = {rule: kind for kind, rule in reversed(RULES.items())}


class Lesson(NamedTuple):
    phrases: Sequence[str]
    """What a piece means, the commonest first."""
    confidence: float
    entry: Entry
    """One of the answers that say so."""
    is_stated: bool
    """Whether the answers are about the piece itself."""
    overrules: bool
    """Whether it may change a reading, and not only confirm one."""


def by_piece(pieces: Sequence[str], parts: Sequence[Part]) -> list[Part]:
    """The parts, joined so that each ends where a piece does."""
    ends, at, joined = {0, *accumulate(map(len, pieces))}, 0, list[Part]()
    for part in parts:
        if not joined or (at in ends and not _completes(joined[-1], part)):
            joined.append(part)
        else:
            letters, phrase, _, confidence = joined[-1]
            both = letters + part.letters, f"{phrase} {part.words}".strip()
            joined[-1] = Part(*both, RULES[Kind.SHORTENED], min(confidence, part.confidence))
        at += len(part.letters)
    return [part._replace(confidence=max(part.confidence, USUAL)) if is_usual(part) else part for part in joined]


def is_usual(part: Part) -> bool:
    """The engine spreads its doubt about a name over all its short forms, but that is not where it lies."""
    return part.rule == RULES[Kind.LISTED] and abbreviations().get(part.letters) == [part.words]


def _completes(before: Part, part: Part) -> bool:
    """Whether a word without letters is the next of an acronym, as "funds" is after `sf` for "sufficient"."""
    initials = "".join(word[0] for word in f"{before.words} {part.words}".split() if word not in SMALL_WORDS)
    return (
        not part.letters
        and part.words not in SMALL_WORDS
        and bool(before.words)
        and before.letters.startswith(initials)
    )


def languages(folder: ModelFolder) -> LanguageOf:
    load = cache(partial(load_language, folder.part))
    return lambda label: load("pinyin" if has_chinese(label) else "english")


def aligned(name: str, label: str, confidence: float, language_of: LanguageOf) -> list[Part]:
    """How a label that someone wrote whole reads a name, piece by piece."""
    links = language_of(label).align(name, label) if name.isascii() else []
    rules = (PLAIN if link.letters == link.phrase else RULES[Kind.SHORTENED] for link in links)
    return by_piece(words(name), [Part(*link, rule, confidence) for link, rule in zip(links, rules, strict=True)])


def lesson_of(piece: str, entries: Sequence[Entry], language_of: LanguageOf) -> Lesson | None:
    """`entries` have the piece in their names. People come before models, and the piece itself before whole names."""

    def standing(entry: Entry) -> tuple[bool, bool, bool]:
        return not entry.is_guess, entry.column.strip("_ ").lower() == piece and not entry.table, bool(entry.by)

    best = max(map(standing, entries))
    witnesses = [entry for entry in entries if standing(entry) == best][-WITNESSES:]
    readings = [*_readings(piece, witnesses, language_of)]
    if not readings:
        return None
    said, is_stated = [phrase for phrase, _ in readings], best[1]
    phrase, entry = max(reversed(readings), key=lambda reading: said.count(reading[0]))
    confidence = min(entry.confidence, 0.99) * (1 if is_stated else ELSEWHERE)
    overrules = language_of(entry.label).is_binding(Link(piece, phrase), is_stated)
    return Lesson([*dict.fromkeys([phrase, *said])], confidence, entry, is_stated, overrules)


def _readings(piece: str, entries: Sequence[Entry], language_of: LanguageOf) -> Iterator[tuple[str, Entry]]:
    for entry in entries:
        parts = aligned(entry.column, entry.label, 1.0, language_of)
        yield from ((part.words, entry) for part in parts if part.letters == piece and part.words)


def taught(
    name: str, guess: Guess, lessons: Mapping[str, Lesson], language_of: LanguageOf
) -> tuple[Guess, Entry | None]:
    """The guess in the light of lessons about its pieces, and an answer that changed its words, if one did."""
    pieces = words(name)
    before = by_piece(pieces, guess.parts)
    if not lessons.keys() <= {part.letters for part in before}:
        before = aligned(name, guess.label, guess.confidence, language_of)
    is_chinese = has_chinese(guess.label)
    lessons = {piece: lesson for piece, lesson in lessons.items() if has_chinese(lesson.entry.label) == is_chinese}
    after = [_after(part, lessons[part.letters]) if part.letters in lessons else part for part in before]
    if not any(part.rule == TAUGHT for part in after):
        return guess, None
    rise = prod(new.confidence / max(old.confidence, 0.01) for old, new in zip(before, after, strict=True))
    confidence = min(max(guess.confidence, 0.01) * rise, *(part.confidence for part in after))
    if all(part.rule in (PLAIN, TAUGHT) or part.letters.isdigit() or is_usual(part) for part in after):
        confidence = prod(part.confidence for part in after if part.rule == TAUGHT or is_usual(part))
    changers = [lessons[old.letters].entry for old, new in zip(before, after, strict=True) if old.words != new.words]
    confidence = round(min(confidence, SUREST) if changers else max(min(confidence, SUREST), guess.confidence), 3)
    if not changers:
        return replace(guess, confidence=confidence, parts=tuple(after)), None
    texts = [guess.label] * (guess.label != name) + [entry.label for entry in changers if not entry.label.isupper()]
    spellings = {word.lower(): word for text in texts for word in text.split() if word[1:] != word[1:].lower()}
    steps = tuple((Link(part.letters, part.words), _KINDS[part.rule]) for part in after)
    said, head = words(guess.label), before[0].words
    if pieces[0] in CLASS_WORDS and said[-1:] == [head] != said[:1]:  # the schema puts its class words first
        label = language_of(guess.label).render(head_last(name), (*steps[1:], steps[0]), spellings)
    else:
        label = language_of(guess.label).render(name, steps, spellings)
    alternatives = (guess.label,) * (changers[0].is_guess and guess.label != name)
    changed = replace(guess, label=label, confidence=confidence, alternatives=alternatives, parts=tuple(after))
    return changed, changers[0]


def _after(part: Part, lesson: Lesson) -> Part:
    same = part.words.replace(" ", "") in (phrase.replace(" ", "") for phrase in lesson.phrases)
    confidence = lesson.confidence / len(lesson.phrases)
    if same:
        if len(lesson.phrases) > 1 or not (lesson.overrules or lesson.is_stated):
            return part
        return part._replace(rule=TAUGHT, confidence=agreed(part.confidence, confidence))
    if lesson.entry.is_guess:
        if confidence <= part.confidence:
            return part
        confidence = disputed(confidence, part.confidence)
    return Part(part.letters, lesson.phrases[0], TAUGHT, confidence) if lesson.overrules else part
