"""Search the web through a SearXNG server's JSON API."""

import time
from typing import Any, NamedTuple

import urllib3

from nameguess.abbreviation.search.results import TOP, Results, storable
from nameguess.errors import NameguessError

_FULL_PAGE = 10
_ATTEMPTS = 4
_LONGEST_WAIT = 120.0
_COMMON_WORD = "中国"


class _TransientError(Exception):
    """A failure that may be gone at the next attempt."""

    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


class _Reply(NamedTuple):
    hits: int
    pages: dict[str, tuple[str, str]]
    answered: set[str]
    silent: set[str]


class Searxng:
    def __init__(self, url: str, rate: float) -> None:
        """At most `rate` requests a second are sent, retries included."""
        self.url = search_address(url)
        self._pause, self._due = 1 / rate, 0.0
        self._pool = urllib3.PoolManager(retries=False, timeout=urllib3.Timeout(connect=5, read=30))
        self._working: set[str] = set()  # the engines that have given a result

    def __call__(self, phrases: tuple[str, ...]) -> Results:
        query = " ".join('"{}"'.format(phrase.replace('"', " ")) for phrase in phrases)
        hits, pages = self._page(query, 1)
        if _FULL_PAGE <= len(pages) < TOP:
            pages |= self._page(query, 2)[1]
        best = list(pages.values())[:TOP]
        return Results(max(hits, len(pages)), [title for title, _ in best], [snippet for _, snippet in best])

    def _page(self, query: str, number: int) -> tuple[int, dict[str, tuple[str, str]]]:
        """The count of hits, which only older servers give, and the title and snippet of each address."""
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return self._answer(query, number)
            except _TransientError as failure:
                cause = failure
                self._due = time.monotonic() + max(self._pause * 2**attempt, min(failure.wait, _LONGEST_WAIT))
        raise NameguessError(f"the search at {self.url} failed {_ATTEMPTS} times ({cause}): run again to go on")

    def _answer(self, query: str, number: int) -> tuple[int, dict[str, tuple[str, str]]]:
        """Every reply lists the suspended engines. No results means no hits only if a working one is not listed."""
        reply = _read(self._request(query, number))
        self._working |= reply.answered
        if not reply.pages and reply.silent and not self._working - reply.silent:
            self._working |= _read(self._request(_COMMON_WORD, 1)).answered
            if not self._working - reply.silent:
                raise _TransientError("its search engines did not answer")
        return reply.hits, reply.pages

    def _request(self, query: str, number: int) -> Any:
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = time.monotonic() + self._pause
        fields = {"q": query, "format": "json", "language": "zh", "pageno": str(number)}
        try:
            response = self._pool.request("GET", self.url, fields=fields)
        except urllib3.exceptions.HTTPError as error:
            raise _TransientError("no answer from the server") from error
        if response.status == 429 or response.status >= 500:
            wait = response.headers.get("Retry-After", "")
            raise _TransientError(f"HTTP {response.status}", float(wait) if wait.isdecimal() else 0.0)
        if response.status != 200:
            fix = "add json to search.formats in its settings.yml" if response.status == 403 else "check the address"
            raise NameguessError(f"the search at {self.url} answered HTTP {response.status}: {fix}")
        try:
            return response.json()
        except ValueError as error:
            raise _TransientError("its reply is not JSON") from error


def search_address(url: str) -> str:
    """Errors do not repeat `url`, which may hold a secret."""
    try:
        parts = urllib3.util.parse_url(url.strip())
    except ValueError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host or parts.auth or parts.query:
        raise NameguessError("write the search address like http://127.0.0.1:8888, with no password or query")
    return parts._replace(path=(parts.path or "").rstrip("/").removesuffix("/search") + "/search", fragment=None).url


def _read(reply: Any) -> _Reply:
    try:
        results = reply["results"]
        return _Reply(
            int(reply.get("number_of_results") or 0),
            {page["url"]: (storable(page.get("title")), storable(page.get("content"))) for page in results},
            {engine for page in results for engine in page.get("engines", ())},
            {engine for engine, _ in reply.get("unresponsive_engines") or ()},
        )
    except (TypeError, LookupError, AttributeError, ValueError) as error:
        raise _TransientError("its reply is not SearXNG's") from error
