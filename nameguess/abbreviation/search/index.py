"""Search a corpus with SQLite's FTS5. Its tokens are pairs of characters, so no search depends on word boundaries."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from nameguess.abbreviation.search.results import TOP, Results, folded, storable
from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.pinyin.script import has_chinese

FORMAT = 1

_TOKEN = re.compile(r"(?=([^\W_]{1,2}))")
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE passages (title TEXT, snippet TEXT);
    CREATE VIRTUAL TABLE tokens USING fts5(title, snippet, content = '', tokenize = 'ascii');
"""
_BEST = f"""
    SELECT title, snippet FROM (SELECT rowid AS id, rank FROM tokens(?) ORDER BY rank LIMIT {TOP})
    JOIN passages ON passages.rowid = id ORDER BY rank
"""


def build_index(passages: Iterable[tuple[str, str]], path: Path) -> None:
    chinese = ((storable(title), storable(text)) for title, text in passages if has_chinese(text))
    with _one_line_errors(path), replacing(path) as draft, closing(sqlite3.connect(draft)) as connection:
        connection.executescript(_SCHEMA)
        if not connection.executemany("INSERT INTO passages VALUES (?, ?)", chinese).rowcount:
            raise NameguessError("the corpus has no Chinese text: give plain text or JSON Lines files")
        connection.create_function("paired", 1, lambda text: " ".join(_tokens(text)))
        connection.execute(
            "INSERT INTO tokens (rowid, title, snippet) SELECT rowid, paired(title), paired(snippet) FROM passages"
        )
        connection.execute("INSERT INTO tokens (tokens) VALUES ('optimize')")
        connection.commit()


class Index:
    def __init__(self, path: Path) -> None:
        self._path = path
        with _one_line_errors(path):
            self._connection = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)

    def __call__(self, phrases: tuple[str, ...]) -> Results:
        query = [" AND ".join(map(_phrase, phrases))]
        with _one_line_errors(self._path):
            [(hits,)] = self._connection.execute("SELECT count(*) FROM tokens(?)", query)
            best = self._connection.execute(_BEST, query).fetchall() if hits else []
        return Results(hits, [title for title, _ in best], [snippet for _, snippet in best])

    def close(self) -> None:
        self._connection.close()


def _tokens(text: str) -> list[str]:
    """Each character with the next; alone, if it is the last of a run."""
    return _TOKEN.findall(folded(text))


def _phrase(text: str) -> str:
    """The last character may be followed by any other."""
    *pairs, last = _tokens(text) or [""]
    return f'"{" ".join(pairs)}"' if pairs and len(pairs[-1]) == 2 else f'"{" ".join([*pairs, last])}"*'


@contextmanager
def _one_line_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise NameguessError(f"{path}: {first_line(error)}; delete it if it is there, and run again") from error
