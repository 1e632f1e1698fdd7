"""What a model has said before, so that no question is paid for twice. It holds labels, but no name or value."""

import hashlib
import json
import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from nameguess.errors import first_line
from nameguess.expansion.asking.agenda import Item
from nameguess.expansion.asking.prompts import INSTRUCTION, NEIGHBOURS
from nameguess.expansion.asking.replies import Said

_log = logging.getLogger(__name__)


class AnswerCache:
    def __init__(self, *setting: object) -> None:
        """`setting` is all that an answer depends on beside its question: the server, the model and the context."""
        self._setting = [INSTRUCTION, *setting]
        self.path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nameguess" / "answers.sqlite"
        self._has_warned = False

    def get(self, items: Sequence[Item]) -> dict[int, Said]:
        """By index in `items`."""
        found = {}
        with self._database() as database:
            for i, item in enumerate(items):
                if row := database.execute(
                    "SELECT label, confidence FROM said WHERE key = ?", [self._key(item)]
                ).fetchone():
                    found[i] = Said(*row)
        return found

    def put(self, items: Sequence[Item], said: Mapping[int, Said]) -> None:
        with self._database() as database:
            database.executemany("REPLACE INTO said VALUES (?, ?, ?)", [(self._key(items[i]), *said[i]) for i in said])

    def _key(self, item: Item) -> bytes:
        """A name is asked again in another table, but not because its table has gained a column."""
        table = item.table
        place: Sequence[str] = item.examples
        if table:
            place = table.place if table.name else [c.name for c in table.columns[:NEIGHBOURS]]
        return hashlib.sha256(json.dumps([self._setting, item.subject, place]).encode()).digest()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            database = _opened(self.path)
        except (OSError, sqlite3.Error) as error:
            if not self._has_warned:
                _log.warning("%s: %s. A repeated run will ask again.", self.path, first_line(error))
            self._has_warned, database = True, _opened(":memory:")
        with closing(database), database:
            yield database


def _opened(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60)
    database.execute("CREATE TABLE IF NOT EXISTS said (key BLOB PRIMARY KEY, label TEXT, confidence REAL)")
    return database
