"""A review under way: what the page shows of a session, and what it asks of it."""

import multiprocessing
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from secrets import token_hex
from typing import Any

from nameguess.errors import NameguessError, first_line
from nameguess.expansion.asking.session import Change, Session
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import open_session
from nameguess.expansion.glossary import name_key
from nameguess.formats.dictionary import is_sentence
from nameguess.formats.glossary import Entry
from nameguess.formats.selection import is_reviewed, is_usable
from nameguess.formats.writers import render
from nameguess.schema.expansion import Expansion
from nameguess.schema.table import Table
from nameguess.serving.search import Finder, Record

FIRST_COLUMNS = 2000
"""So many are labelled before the page opens, and the rest while it is in use."""
AHEAD = 7
"""How many questions the page shows."""
PAUSE = 0.3
"""Seconds that the columns left over from a far-reaching answer wait, so that the next question comes first."""
RELEARNED = 10_000
"""Up to so many columns, the engine runs again after each answer. A larger schema waits for Finish."""
REFRESHED = 200
LISTED = 12
"""How many of the names that an answer relabelled are listed."""


class Review:
    """Tabs share one. Each keeps its own skips, and the keys with which it can take its answers back."""

    def __init__(self, tables: Sequence[Table], options: EngineOptions, glossary: Sequence[Entry]) -> None:
        self._columns = sum(len(table.columns) for table in tables)
        self._changes: dict[str, Change] = {}
        self._lock, self._idle, self._problem = threading.RLock(), threading.Event(), ""
        self._idle.set()
        self._finder, self._found_at = Finder([]), ""
        self._runs = 0
        """How often labels have changed in the background."""
        self._catching_up = threading.Thread()
        self._session = open_session([*_first(tables)], options.guessing, glossary)
        self._revised: dict[tuple[str, ...], Expansion] = {}
        """By location, the sure labels that a later run of the engine has reworded or doubted."""
        if self._session.columns < self._columns or options.engine == "openai":
            self._in_background(lambda: self._adopt(open_session(tables, options, glossary)))

    def progress(self) -> Record:
        with self._lock:
            session = self._session
            session.sync()
            if not self._catching_up.is_alive():
                self._catching_up = threading.Timer(PAUSE, self._catch_up)
                self._catching_up.daemon = True
                self._catching_up.start()
            counts = {"columns": self._columns, "labelled": session.columns, "sure": session.sure}
            work = {"is_working": not self._idle.is_set(), "problem": self._problem, "revision": self._revision()}
            return counts | work | {"answers": len(session.entries)}

    def questions(self, skip: list[str], shown: str = "") -> Record:
        """Also whether the question that is `shown` has had its answer, in another tab perhaps."""
        with self._lock:
            progress, session = self.progress(), self._session
            answers = session.answers.about(name_key(shown))
            return {
                "progress": progress,
                "questions": [*map(asdict, session.questions(AHEAD, skip))],
                "is_answered": any(not (entry.table or entry.is_guess or entry.rejected) for entry in answers),
            }

    def answer(self, subject: str, label: str, table: str = "") -> Record:
        if is_sentence(label.strip()):
            raise NameguessError("that reads as a description: a label is a short term, such as Customer Number")
        with self._lock:
            change = self._changes[key := token_hex(8)] = self._change(self._session.answer, subject, label, table)
            return self._effect(change) | {"key": key}

    def undo(self, key: str) -> Record:
        with self._lock:
            if key not in self._changes:
                raise NameguessError("this answer is already taken back")
            effect = self._effect(self._change(self._session.take_back, self._changes[key]))
            del self._changes[key]
            return effect

    def columns(self, query: str, doubtful: bool, table: int, start: int) -> Record:
        with self._lock:
            self._session.sync()
            if self._found_at != (revision := self._revision()):
                self._finder, self._found_at = Finder(self._session.tables()), revision
            return self._finder.find(query, doubtful, table, start)

    def finish(self) -> Record:
        """Let the engine learn from the answers, so that the labels are those that `apply` will write.

        `revised` has the columns that were shown as sure, and now have another label or a doubtful one.
        """
        with self._lock:
            self._relearn()
            progress = self.progress()
            return progress | {"revised": [] if progress["is_working"] else self._revisions()}

    def download(self, format: str, dialect: str = "") -> bytes:
        while self.finish()["is_working"]:
            self._idle.wait()
        if self._problem:
            raise NameguessError(self._problem)
        tables = self._session.tables()
        if format == "dbt":
            from nameguess.formats.dbt.writer import merge_descriptions

            return "".join(merge_descriptions(tables, Path(os.devnull)).files.values()).encode()
        questions = self._session.question_rows() if format == "xlsx" else ()
        return render(tables, format, dialect or None, questions=questions)

    def close(self) -> None:
        """Give up the work in the background, whose worker processes would hold up the program's end."""
        workers = [] if self._idle.is_set() else multiprocessing.active_children()
        for worker in workers:
            worker.terminate()
        self._idle.wait(5 if workers else 0)
        self._problem = "the review has ended"
        self._idle.set()

    def _change(self, make: Callable[..., Change], *arguments: Any) -> Change:
        """A change to a few columns keeps the search up to date, which a large schema takes a second to start anew."""
        self._session.sync()
        is_current, change = self._found_at == self._revision(), make(*arguments)
        if is_current and not change.pending and len(change.relabelled) < REFRESHED:
            self._finder.refresh(change.relabelled, self._session.table)
            self._found_at = self._revision()
        return change

    def _effect(self, change: Change) -> Record:
        alike = Counter((not is_usable(e), e.column, e.label) for e in change.relabelled)
        listed = sorted(alike, key=lambda same: (same[0], -alike[same]))[:LISTED]
        labels = [
            {"is_sure": not same[0], "column": same[1], "label": same[2], "count": alike[same]} for same in listed
        ]
        counts = {"settled": change.settled, "relabelled": len(change.relabelled), "pending": change.pending}
        return counts | {"labels": labels, "progress": self.progress()}

    def _revision(self) -> str:
        """Changes whenever a label may have."""
        return f"{self._runs}/{hash(tuple(self._session.entries))}"

    def _catch_up(self) -> None:
        self._runs += bool(self._session.finish())
        if self._columns <= RELEARNED:
            self._relearn()

    def _relearn(self) -> None:
        def relearn() -> None:
            revised = self._session.relearn()
            with self._lock:
                self._revised |= {e.location: e for e in revised}

        with self._lock:
            with suppress(NameguessError):  # the page hears of a damaged file from `progress`
                self._session.sync()
            if self._idle.is_set() and not self._problem and self._session.unlearned:
                self._in_background(relearn)

    def _revisions(self) -> list[Record]:
        """Less those that have since been answered, or are as they were again."""
        columns = (e for table in self._session.tables() for e in table.columns) if self._revised else ()
        alike = Counter(
            (is_usable(e), e.column, e.label, old.label)
            for e in columns
            if (old := self._revised.get(e.location)) and not is_reviewed(e)
            if e.label != old.label or not is_usable(e)
        )
        fields = ("is_sure", "column", "label", "was")
        return [dict(zip(fields, same, strict=True)) | {"count": alike[same]} for same in sorted(alike)]

    def _adopt(self, session: Session) -> None:
        with self._lock:
            session.sync()
            self._session = session

    def _in_background(self, work: Callable[[], Any]) -> None:
        def run() -> None:
            try:
                work()
            except BaseException as error:  # Ctrl+C in a worker too: the page must not wait for ever
                self._problem = f"labelling stopped ({first_line(error)}): your answers are saved, so start again"
            self._runs += 1
            self._idle.set()

        self._idle.clear()
        threading.Thread(target=run, daemon=True).start()


def _first(tables: Sequence[Table]) -> Iterator[Table]:
    room = FIRST_COLUMNS
    for table in tables:
        if room <= 0:
            return
        yield replace(table, columns=table.columns[:room])
        room -= len(table.columns)
