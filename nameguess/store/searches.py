"""Open the search that the user chose. The store keeps a corpus's index and a server's answers."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from nameguess.abbreviation import SEARCH_RATE
from nameguess.abbreviation.search import index
from nameguess.abbreviation.search.documents import corpus_files, passages
from nameguess.abbreviation.search.factors import Observer
from nameguess.abbreviation.search.results import Results, Search
from nameguess.abbreviation.search.searxng import Searxng, search_address
from nameguess.errors import NameguessError
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.text import naming_errors
from nameguess.progress import tracked
from nameguess.store.database import Store


@dataclass(frozen=True)
class SearchOptions:
    corpus: Sequence[Path] = ()
    url: str | None = None
    rate: float = SEARCH_RATE
    encoding: str | None = None

    def __post_init__(self) -> None:
        ReadOptions(self.encoding)  # refuses an unknown one
        if self.corpus and self.url:
            raise NameguessError("give a corpus or a search address, not both")
        if not self.rate > 0:
            raise NameguessError("the search rate must be above 0")
        if self.url is not None:
            search_address(self.url)


@contextmanager
def observing(options: SearchOptions, memory: int = 256, progress: bool = False) -> Iterator[Observer | None]:
    if options.url:
        web = Searxng(options.url, options.rate)
        yield Observer(cached_search(Store(), web.url, web), memory)
    elif options.corpus:
        with closing(index.Index(_indexed(Store(), options, progress))) as search:
            yield Observer(search, memory)
    else:
        yield None


def cached_search(store: Store, server: str, search: Search) -> Search:
    """Each answer is kept as it arrives, so an interrupted run repeats no request. A failure is not kept."""

    def searching(phrases: tuple[str, ...]) -> Results:
        sql = "SELECT hits, titles, snippets FROM searches WHERE server = ? AND query = ?"
        if rows := store.query(sql, server, query := "\n".join(phrases)):
            return Results(**rows[0])
        results = search(phrases)
        with store.transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO searches VALUES (?, ?, ?, ?, ?)", [server, query, *results])
        return results

    return searching


def _indexed(store: Store, options: SearchOptions, progress: bool) -> Path:
    """One index for each corpus. It is built again when a file changes."""
    files = [file for file in corpus_files(options.corpus) if not file.resolve().is_relative_to(store.folder)]
    stamps = []
    for file in files:
        with naming_errors(file):
            stamps.append((file.resolve(), file.stat().st_size, file.stat().st_mtime_ns))
    corpus, version = _key([path.resolve() for path in options.corpus]), _key([index.FORMAT, options.encoding, stamps])
    path = store.folder / "indexes" / corpus / f"{version}.sqlite"
    with store.lock(f"index-{corpus}"):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            for stale in path.parent.iterdir():
                stale.unlink()
            reading = tracked(files, [1] * len(files), "Indexing", "files") if progress else files
            index.build_index((passage for file in reading for passage in passages(file, options.encoding)), path)
    return path


def _key(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
