"""A glossary's entries, laid over what the engine guessed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nameguess.expansion.glossary import EntryIndex, name_key
from nameguess.expansion.learning.lessons import Lesson, languages, lesson_of, taught
from nameguess.expansion.learning.weighing import weighed
from nameguess.formats.glossary import Entry
from nameguess.formats.selection import is_reviewed
from nameguess.models.folder import ModelFolder
from nameguess.schema.expansion import ExpandedTable, Expansion, Guess, Part, Verdict
from nameguess.schema.table import Table

Labelled = tuple[Expansion, tuple[Part, ...]]


class Answers:
    """The engine learns only from people, and only when it runs. Whatever it has not learned is applied here:

    rejections, models' answers, and what people have said since. So are people's short forms, which hold to the word.
    """

    def __init__(self, entries: Iterable[Entry], folder: ModelFolder) -> None:
        self._language_of = languages(folder)
        self._by_name: dict[str, list[Entry]] = defaultdict(list)
        self._by_piece: dict[str, list[Entry]] = defaultdict(list)
        self._lessons: dict[str, Lesson | None] = {}
        self._news: Counter[str] = Counter()
        """The names and pieces in entries that the engine has not learned."""
        self._taught: dict[tuple[str, Guess], tuple[Guess, Entry | None]] = {}
        for entry in (entry for entry in entries if entry.label):
            self.add(entry, is_news=entry.is_guess or entry.rejected or " " not in name_key(entry.column))

    def about(self, key: str) -> Sequence[Entry]:
        return self._by_name.get(key, ())

    def add(self, entry: Entry, is_news: bool = True) -> None:
        for entries in self._places(entry):
            entries.append(entry)
        if is_news:
            self._news.update(keys_of(entry))

    def remove(self, entry: Entry) -> None:
        for entries in self._places(entry):
            entries.remove(entry)

    def _places(self, entry: Entry) -> list[list[Entry]]:
        """The lists that hold an entry. What was worked out from them is forgotten."""
        pieces = set() if entry.rejected else {*name_key(entry.column).split()}
        self._taught.clear()
        for piece in pieces:
            self._lessons.pop(piece, None)
        names = {name_key(entry.column), name_key(entry.column.rpartition(".")[2])}  # `orders.st` is about `st` too
        return [*(self._by_name[name] for name in names), *(self._by_piece[piece] for piece in pieces)]

    def lesson(self, piece: str) -> Lesson | None:
        if piece not in self._lessons:
            entries = self._by_piece.get(piece)
            self._lessons[piece] = lesson_of(piece, entries, self._language_of) if entries and piece.isalpha() else None
        return self._lessons[piece]

    def apply(self, table: ExpandedTable) -> ExpandedTable:
        """`table` holds the engine's labels, with their parts."""
        return self.with_labels(table, [self.label(table, i) for i in range(len(table.columns))])

    def with_labels(self, table: ExpandedTable, labels: Sequence[Labelled]) -> ExpandedTable:
        verdicts = [
            Verdict(e.position, entry.label, entry.rejected)
            for e, _ in labels
            for entry in self.about(name_key(e.column))
            if (_is_about(entry, table.table) if entry.rejected else entry.location and entry.label == e.label)
            and (entry.rejected or e.source == "glossary")
        ]
        name = _without(table.name, self._rejected(table.name.column, table.table))
        columns, parts = tuple(e for e, _ in labels), tuple(read for _, read in labels)
        return replace(table, name=name, columns=columns, parts=parts, verdicts=tuple(dict.fromkeys(verdicts)))

    def label(self, table: ExpandedTable, position: int) -> Labelled:
        e, parts = table.columns[position], table.parts[position]
        key = name_key(e.column)
        pieces = key.split()
        if key not in self._news and self._news.keys().isdisjoint(pieces):
            return e, parts
        guess, source = Guess(e.label, e.confidence, e.alternatives, parts), e.source
        place, column = table.table.place, table.table.columns[position]
        index = EntryIndex(entries) if (entries := self.about(key)) else None
        banned = self._rejected(e.column, table.table)
        if index and (chosen := index.settle(column, place, guess)):
            guess, source = chosen, "glossary"
        elif is_reviewed(e):
            return e, parts
        else:
            answers = [a for a in index.guesses(column, place) if a.label.casefold() not in banned] if index else []
            if answer := max(reversed(answers), key=lambda answer: answer.confidence, default=None):
                guess = weighed(guess, answer.label, answer.confidence)
                source = source if guess.label == e.label else answer.by
            guess, changer = self._with_lessons(e.column, pieces, guess, people_only=bool(answer))
            source = changer.by if changer and changer.is_guess else source
        said = guess.label, guess.confidence, guess.alternatives
        new = Expansion(e.table, e.position, e.column, *said, source, e.location, e.table_label, e.description)
        allowed = _without(new, banned)
        return allowed, guess.parts if allowed.label == new.label else ()

    def _with_lessons(
        self, name: str, pieces: list[str], guess: Guess, people_only: bool
    ) -> tuple[Guess, Entry | None]:
        """A model's answer about the whole name gives way only to what people say of a piece itself."""
        if people_only or (name, guess) not in self._taught:
            lessons = {
                piece: lesson
                for piece in pieces
                if (lesson := self.lesson(piece))
                and (not people_only or (lesson.is_stated and not lesson.entry.is_guess))
            }
            result = taught(name, guess, lessons, self._language_of) if lessons and len(pieces) > 1 else (guess, None)
            if people_only:
                return result
            self._taught[name, guess] = result
        return self._taught[name, guess]

    def _rejected(self, name: str, table: Table) -> set[str]:
        return {e.label.casefold() for e in self.about(name_key(name)) if e.rejected and _is_about(e, table)}


def keys_of(entry: Entry) -> set[str]:
    """The names and pieces that an entry bears on."""
    key = name_key(entry.column)
    return {key, name_key(entry.column.rpartition(".")[2]), *([] if entry.rejected else key.split())}


def _is_about(entry: Entry, table: Table) -> bool:
    return not entry.table or f".{table.full_name}".casefold().endswith(f".{entry.table}".casefold())


def _without(e: Expansion, banned: set[str]) -> Expansion:
    """A rejected guess gives way to its runner-up, which is doubtful until someone reviews it."""
    if not banned or is_reviewed(e):
        return e
    label, *others = [label for label in (e.label, *e.alternatives) if label.casefold() not in banned] or [e.column]
    if label.casefold() in banned:  # nothing is left, not even the name itself
        return replace(e, label="", confidence=0.0, alternatives=())
    confidence = e.confidence if label == e.label else round(min(e.confidence, 1 - e.confidence), 3)
    return replace(e, label=label, confidence=confidence, alternatives=tuple(others))
