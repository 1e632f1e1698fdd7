"""A schema's labels and questions, kept up to date as answers come in."""

import getpass
import heapq
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from nameguess.errors import NameguessError
from nameguess.expansion.asking.doubts import Doubt, Doubts
from nameguess.expansion.asking.questions import SHEET_QUESTIONS, VOTERS, Doubtful, Question, as_rows, question_about
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.glossary import name_key
from nameguess.expansion.guessing import guess_tables
from nameguess.expansion.learning.answers import Answers, Labelled, keys_of
from nameguess.expansion.learning.names import NameIndex
from nameguess.expansion.learning.runs import EngineRuns
from nameguess.formats.answers import AnswersFile
from nameguess.formats.glossary import Entry
from nameguess.formats.selection import is_usable
from nameguess.formats.sheet import SheetRow
from nameguess.models.folder import ModelFolder
from nameguess.ranking.teaching import Examples
from nameguess.schema.expansion import ExpandedTable, Expansion, Part
from nameguess.schema.table import Table

AT_ONCE = 1500
"""An answer relabels about so many columns before it returns, which takes a tenth of a second."""


class Change(NamedTuple):
    """What some answers did. `Session.take_back` undoes it."""

    added: list[Entry]
    removed: list[Entry]
    """Earlier answers that the new ones replace."""
    relabelled: list[Expansion]
    """The columns whose label or confidence is new."""
    settled: int
    """How many more columns are sure."""
    pending: int
    """How many further columns wait for `Session.finish`."""


class Session:
    """An answer is saved, and then relabels only the columns whose names have its pieces. Threads may share one."""

    def __init__(
        self,
        tables: Sequence[Table],
        options: EngineOptions,
        glossary: Sequence[Entry] = (),
        file: AnswersFile | None = None,
        progress: bool = False,
        examples: Examples = (),
    ) -> None:
        """`glossary` is only read. Without a `file`, answers last as long as the session."""
        self._glossary, self._file, self._lock = [*glossary], file, threading.RLock()
        self._options, self._examples = options.guessing, examples
        self._folder = ModelFolder.open(options.guessing.model)
        self.entries = file.entries() if file else []
        """The answers that the session may change, the newest last."""
        self.answers = Answers([*glossary, *self.entries], self._folder)
        self.names = NameIndex(tables)
        self._runs = EngineRuns(self._guess, self.names, self._guess(tables, self.entries, progress), self.entries)
        self._labels: list[list[Labelled]] = [[*zip(t.columns, t.parts, strict=True)] for t in self._runs.tables]
        self._doubts = Doubts()
        self.unlearned = 0
        """How often people's answers have changed since the engine ran. If never, the labels are `expand`'s."""
        self._pending = dict.fromkeys(self.names.places)
        """The names that wait to be relabelled. After an answer, no question is about them until then."""
        self.columns = sum(len(table.columns) for table in tables)
        self.sure = sum(is_usable(e) for table in self._runs.tables for e in table.columns)
        """How many columns need no review."""
        self.finish()

    def tables(self) -> list[ExpandedTable]:
        self.finish()
        with self._lock:
            return [*map(self.table, range(len(self._runs.tables)))]

    def table(self, number: int) -> ExpandedTable:
        with self._lock:
            self._relabel([key for key in map(name_key, self._runs.tables[number].table.names) if key in self._pending])
            return self.answers.with_labels(self._runs.tables[number], self._labels[number])

    def questions(self, limit: int | None = None, skip: Collection[str] = ()) -> list[Question]:
        """For a person, the one that settles most first. `skip` holds subjects to pass over.

        Skipping a short form, as one does if it has several meanings, brings up its names instead.
        """
        with self._lock:
            topics = self._doubts.topics(2, {*map(name_key, skip)})
            return [self._question(*topic) for topic in islice(topics, limit)]

    def question_rows(self) -> list[SheetRow]:
        """For a review workbook. It keeps the answers of one in the glossary, less those that have been replaced."""
        with self._lock:
            replaced = {*map(slot, self.entries)}
            kept = [e for e in self._glossary if e.in_workbook and not e.rejected and slot(e) not in replaced]
            return as_rows(self.questions(SHEET_QUESTIONS), kept)

    def answer(self, subject: str, label: str, table: str = "", by: str = "") -> Change:
        """Say what a short form or a name means, in one table or in all. `by` is the user's login unless given."""
        return self.add([Entry(subject, label, table, by=by or login())])

    def reject(self, name: str, label: str, table: str = "", by: str = "") -> Change:
        return self.add([Entry(name, label, table, rejected=True, by=by or login())])

    def add(self, entries: Iterable[Entry]) -> Change:
        """Several answers at once. Each replaces those that it contradicts, but a model's never a person's."""
        new = [*{slot(entry): entry for entry in map(tidy, entries)}.values()]
        with self._lock:
            self.sync()
            old = [o for e in new for o in self.answers.about(name_key(e.column)) if _replaces(e, o)]
            return self._change(new, [*(Counter(old) & Counter(self.entries)).elements()] if old else [])

    def take_back(self, change: Change) -> Change:
        with self._lock:
            self.sync()
            standing = [*(Counter(change.added) & Counter(self.entries)).elements()]
            return self._change(change.removed if standing or not change.added else [], standing)

    def sync(self) -> None:
        """Take in what other programs have done to the file."""
        with self._lock:
            if self._file and self._file.is_stale:
                self._catch_up(self._file.entries())

    def relearn(self) -> list[Expansion]:
        """Run the engine again, so that the labels are those that `expand` would give with these answers.

        It draws more from an answer than `answer` does at once, and so may reword or doubt a sure label: those are
        returned as they were. Meanwhile, other threads may go on answering.
        """
        with self._lock:
            self.sync()
            entries, unlearned = [*self.entries], self.unlearned
        guessed = self._guess([t.table for t in self._runs.tables], entries)
        with self._lock:
            before = [[e for e, _ in row] for row in self._labels]
            since = Counter(self.entries) - Counter(entries)
            self._runs.tables, self._runs.known = guessed, Counter(entries)
            self.answers = Answers([*self._glossary, *(Counter(self.entries) - since).elements()], self._folder)
            for entry in since.elements():
                self.answers.add(entry)
            self._runs.unlearn((self._runs.known - Counter(self.entries)).elements())
            self._pending = dict.fromkeys(self.names.places)
            self.unlearned -= unlearned
        self.finish()
        return [
            old
            for olds, news in zip(before, self._labels, strict=True)
            for old, (new, _) in zip(olds, news, strict=True)
            if is_usable(old) and not (is_usable(new) and new.label == old.label)
        ]

    def finish(self) -> list[Expansion]:
        """Relabel the columns that wait, and return those that change. Meanwhile, other threads may go on answering."""
        changed = []
        while self._pending:
            with self._lock:
                changed += self._relabel(self._first(self._pending))
        return changed

    def doubtful_names(self) -> list[str]:
        """Their keys."""
        return sorted(self._doubts.by_name)

    def has_guesses(self) -> bool:
        """Whether a model has said what one of this schema's short forms means, or labelled a doubtful name."""
        keys = [*filter(self.names.is_piece, self.names.having), *self._doubts.by_name]
        return any(entry.is_guess for key in keys for entry in self.answers.about(key))

    def doubtful(self, key: str) -> list[Doubtful]:
        """The columns of one name that are not sure."""
        labels = ((number, *self._labels[number][position]) for number, position in self.names.places[key])
        return [Doubtful(self._runs.tables[number].table, e, parts) for number, e, parts in labels if not is_usable(e)]

    def _guess(self, tables: Sequence[Table], entries: Sequence[Entry], progress: bool = False) -> list[ExpandedTable]:
        return guess_tables(tables, self._options, [*self._glossary, *entries], progress, self._examples, parts=True)

    def _question(self, key: str, names: list[str]) -> Question:
        counts = {name: self._doubts.by_name[name].columns for name in names}
        commonest = heapq.nlargest(VOTERS, names, key=counts.__getitem__)
        return question_about(key, [*map(self.doubtful, commonest)], sum(counts.values()))

    def _change(self, add: list[Entry], remove: list[Entry]) -> Change:
        if self._file:
            self._file.change(add, remove)
        return self._apply(add, remove)

    def _catch_up(self, entries: list[Entry]) -> None:
        now, before = Counter(entries), Counter(self.entries)
        self._apply([*(now - before).elements()], [*(before - now).elements()])

    def _apply(self, add: list[Entry], remove: list[Entry]) -> Change:
        keys = sorted({key for entry in [*add, *remove] for key in keys_of(entry)})
        before = [*map(self._meaning, keys)]
        for entry in remove:
            self.entries.remove(entry)
            self.answers.remove(entry)
        for entry in add:
            self.entries.append(entry)
            self.answers.add(entry)
        self.unlearned += any(not (entry.is_guess or entry.rejected) for entry in [*add, *remove])
        sure = self.sure
        pieces = [key for key, old in zip(keys, before, strict=True) if self._meaning(key) != old]
        names = dict.fromkeys([*self.names.among(keys, pieces), *self._runs.unlearn(remove)])
        self._pending |= names
        relabelled = self._relabel(self._first(names))
        waiting = [key for key in names if key in self._pending]
        for key in waiting:
            self._doubts.set(key, None)
        return Change(add, remove, relabelled, self.sure - sure, sum(len(self.names.places[key]) for key in waiting))

    def _meaning(self, piece: str) -> object:
        lesson = self.answers.lesson(piece) if piece in self.names.having else None
        return lesson and (lesson.phrases, lesson.confidence, lesson.is_stated, lesson.entry.by), self._is_open(piece)

    def _first(self, names: Iterable[str]) -> list[str]:
        first, columns = [], 0
        for key in names:
            first.append(key)
            if (columns := columns + len(self.names.places[key])) >= AT_ONCE:
                break
        return first

    def _relabel(self, names: Iterable[str]) -> list[Expansion]:
        changed = []
        for key in names:
            self._pending.pop(key, None)
            least, count = None, 0
            for number, position in self.names.places[key]:
                old = self._labels[number][position][0]
                new, _ = self._labels[number][position] = labelled = self.answers.label(
                    self._runs.tables[number], position
                )
                is_sure = is_usable(new)
                if new is not old and new != old:
                    changed.append(new)
                    self.sure += is_sure - is_usable(old)
                if not is_sure:
                    count += 1
                    least = labelled if least is None or new.confidence < least[0].confidence else least
            self._doubts.set(key, self._doubt(key, count, *least) if least and key.strip() else None)
        return changed

    def _doubt(self, key: str, columns: int, least: Expansion, parts: Sequence[Part]) -> Doubt:
        return Doubt.of(key, columns, least.confidence, parts, self._is_open).with_usual(key, parts, self._is_open)

    def _is_open(self, piece: str) -> bool:
        return all(entry.is_guess or entry.rejected or entry.table for entry in self.answers.about(piece))


def login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return ""


def tidy(entry: Entry) -> Entry:
    """As it will be read back from the file."""
    label = " ".join(entry.label.replace("\0", "").split())
    if not (entry.column.strip() and label):
        raise NameguessError("an answer needs a name and a label")
    return replace(entry, column=entry.column.strip(), label=label, table=entry.table.strip(), by=entry.by.strip())


def slot(entry: Entry) -> tuple[object, ...]:
    """Each holds one answer."""
    whose, which = entry.by * entry.is_guess, entry.label.casefold() * entry.rejected
    return name_key(entry.column), entry.table.casefold(), whose, which


def _replaces(new: Entry, old: Entry) -> bool:
    if new.label.casefold() == old.label.casefold():  # a rejection and an approval of one label
        new, old = replace(new, rejected=False), replace(old, rejected=False)
    return slot(new) == slot(old)
