"""A connection to a server that speaks OpenAI's protocol: which key it gets, retries, and one-line errors."""

import ipaddress
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar
from urllib.parse import urlsplit

from nameguess.errors import NameguessError, first_line, needs_extra

with needs_extra("openai"):
    import httpx2
    import openai

OPENAI_URL = "https://api.openai.com/v1"

Item = TypeVar("Item")
Result = TypeVar("Result")


class Unanswered(NameguessError):
    """One request failed, retries included. The next one may still succeed."""


class Server:
    def __init__(
        self,
        url: str | None = None,
        *,
        concurrency: int = 8,
        retries: int = 4,
        timeout: float = 60,
        on_attempt: Callable[[], None] | None = None,
    ) -> None:
        """`on_attempt` is called before each HTTP attempt, one at a time. What it raises stops the request."""
        self.url = address(url)
        self.is_local = is_local(self.url)
        self._concurrency = concurrency
        is_openai = _origin(self.url) in (_origin(address(None)), _origin(address(OPENAI_URL)))
        self._key_variable = "OPENAI_API_KEY" if is_openai else "NAMEGUESS_API_KEY"
        self._key = os.environ.get(self._key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise NameguessError(f"{self._key_variable} holds characters that no key has: set it again")
        if not self._key and self.url.host == urlsplit(OPENAI_URL).hostname:
            raise NameguessError("OpenAI needs a key: set OPENAI_API_KEY, or name another server with --url")
        lock = threading.Lock()

        def count(request: httpx2.Request) -> None:
            if on_attempt:
                with lock:
                    on_attempt()

        # A redirect, or a proxy in front of a loopback address, would take values to a host that nobody chose.
        connection = httpx2.Client(
            follow_redirects=False, trust_env=not self.is_local, event_hooks={"request": [count]}
        )
        self.client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            default_headers={"Authorization": f"Bearer {self._key or 'none'}"},
            max_retries=retries,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 5)),
            http_client=connection,
        )
        if not is_openai:
            self.client.organization = self.client.project = None

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """`function` of each item, several at a time, in order. After a failure no more are started."""
        with ThreadPoolExecutor(self._concurrency) as pool:
            yield from pool.map(function, items)

    @contextmanager
    def one_line_errors(self) -> Iterator[None]:
        """Wrap a request and the reading of its reply. Causes are dropped, because a server may quote the key."""
        server = f"the server at {self.url}"
        try:
            yield
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            problem = "refused the key in" if self._key else "wants a key: set"
            raise NameguessError(f"{server} {problem} {self._key_variable} (HTTP {error.status_code})") from None
        except openai.NotFoundError as error:
            raise NameguessError(f"{server} answered {self._quote(error)}: check --url and --model") from None
        except openai.APIStatusError as error:
            raise Unanswered(f"{server} answered {self._quote(error)}") from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                raise Unanswered(f"{server} did not answer in time") from None
            cause = self._redact(first_line(error.__cause__ or error)).rstrip(".")
            raise NameguessError(f"cannot reach {server} ({cause}): start it, or check --url") from None
        except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError):
            raise Unanswered(f"{server} sent a reply that does not follow the protocol: check --url") from None

    def _quote(self, error: openai.APIStatusError) -> str:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        return f"HTTP {error.status_code} {' '.join(self._redact(str(said or '')).split())[:200]}".strip()

    def _redact(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def address(text: str | None) -> httpx2.URL:
    """By default OpenAI's. One with no path gets `/v1`. Errors do not repeat `text`, which may hold a secret."""
    try:
        url = httpx2.URL((text or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).strip())
        valid = url.scheme in ("http", "https") and bool(url.host) and (url.port or 0) < 2**16
    except (httpx2.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise NameguessError("the server's address is not a URL: write it like http://127.0.0.1:8000/v1")
    if url.userinfo or url.query:
        raise NameguessError("the server's address may hold no password or query: put the key in NAMEGUESS_API_KEY")
    return url.copy_with(path=url.path.rstrip("/") or "/v1")


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def is_local(url: httpx2.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"
