"""Stage 1: download the public data. Files are checked against their published checksums, and resume where cut off."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from importlib.metadata import version
from itertools import count
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

import urllib3
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from nameguess.errors import NameguessError, first_line
from nameguess.jobs.settings import Progress, Settings, ignore
from nameguess.jobs.storage import Location, exclusive, join, locate

GITTABLES_RECORD = 6517052
CITY_REPOSITORY = "amazon-science/nameguess"
PAIRS_REPOSITORY = "google-research-datasets/WikipediaAbbreviationData"
PROGRESS_BYTES = 1 << 20
LONGEST_WAIT = 3600
REDIRECTS = 10

Url = Annotated[str, Field(pattern=r"^https?://\S+$")]


class FetchSettings(Settings):
    zenodo_url: Url = "https://zenodo.org"
    github_api_url: Url = "https://api.github.com"
    github_raw_url: Url = "https://raw.githubusercontent.com"
    limit: PositiveInt | None = None
    """Fetch only so many of GitTables' zips, the smallest ones."""
    retries: NonNegativeInt = 5
    timeout: PositiveFloat = 60


class Remote(NamedTuple):
    name: str
    url: str
    size: int
    checksum: str
    """`algorithm:digest`, where `git` is the hash of a Git blob."""


class _TransientError(Exception):
    """A failure that may be gone after `wait` seconds."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def fetch_gittables(target: Location, settings: FetchSettings, progress: Progress = ignore) -> list[str]:
    with _listing(join(settings.zenodo_url, "api", "records", str(GITTABLES_RECORD)), settings) as record:
        files = [Remote(f["key"], f["links"]["self"], int(f["size"]), f["checksum"]) for f in record["files"]]
        zips = sorted((file for file in files if file.name.endswith(".zip")), key=lambda file: (file.size, file.name))
        if not zips:
            raise ValueError("it lists no zip")
    return _fetch_all(zips[: settings.limit], target, settings, progress)


def fetch_city(target: Location, settings: FetchSettings, progress: Progress = ignore) -> list[str]:
    return _fetch_all(_in_repository(CITY_REPOSITORY, "data/eval_*.json", settings), target, settings, progress)


def fetch_word_pairs(target: Location, settings: FetchSettings, progress: Progress = ignore) -> list[str]:
    return _fetch_all(_in_repository(PAIRS_REPOSITORY, "*.textproto*", settings), target, settings, progress)


def _in_repository(repository: str, pattern: str, settings: FetchSettings) -> list[Remote]:
    raw = join(settings.github_raw_url, repository, "HEAD")
    with _listing(join(settings.github_api_url, "repos", repository, "git/trees/HEAD?recursive=1"), settings) as tree:
        blobs = [entry for entry in tree["tree"] if entry["type"] == "blob" and fnmatch(entry["path"], pattern)]
        if not blobs:
            raise ValueError(f"it lists no {pattern}")
        return [
            Remote(blob["path"], join(raw, blob["path"]), int(blob["size"]), f"git:{blob['sha']}") for blob in blobs
        ]


@contextmanager
def _listing(url: str, settings: FetchSettings) -> Iterator[Any]:
    def read() -> bytes:
        with _get(url, settings) as response:
            return response.read()

    body = _retried(read, url, settings)
    try:
        yield json.loads(body)
    except (KeyError, TypeError, ValueError) as error:
        raise NameguessError(f"{url}: not the expected list of files: {first_line(error)}") from error


def _fetch_all(files: list[Remote], target: Location, settings: FetchSettings, progress: Progress) -> list[str]:
    fetched, done, total = [], 0, sum(file.size for file in files)
    for file in files:
        name = file.name.replace("\\", "/").rpartition("/")[2].lstrip(".")  # a server names no folder of ours
        fetched.append(join(target, name))
        download = partial(_download, file, fetched[-1], settings, partial(_offset, progress, done, total))
        _retried(download, file.url, settings)
        progress(done := done + file.size, total)
    return fetched


def _offset(progress: Progress, before: int, total: int, received: int) -> None:
    progress(before + received, total)


def _download(file: Remote, target: str, settings: FetchSettings, on_bytes: Callable[[int], None]) -> None:
    system, path = locate(target)
    folder, _, name = path.rpartition("/")
    draft = f"{folder}/.{name}.part"
    system.makedirs(folder, exist_ok=True)
    with exclusive(target):
        if system.exists(path) and _is_intact(system, path, file):
            return
        received = system.size(draft) if system.exists(draft) else 0
        if received < file.size or not received:
            with (
                _get(file.url, settings, received) as response,
                system.open(draft, "ab" if response.status == 206 else "wb") as stream,
            ):
                while chunk := response.read1(PROGRESS_BYTES):
                    if stream.write(chunk) > stream.tell() % PROGRESS_BYTES:
                        on_bytes(stream.tell())
        if not _is_intact(system, draft, file):
            system.rm_file(draft)
            raise _TransientError("the download does not match its published checksum")
        system.mv(draft, path)


def _is_intact(system: Any, path: str, file: Remote) -> bool:
    if system.size(path) != file.size:
        return False
    algorithm, _, expected = file.checksum.partition(":")
    checksum = hashlib.sha1(b"blob %d\0" % file.size) if algorithm == "git" else hashlib.new(algorithm)
    with system.open(path, "rb") as stream:
        while chunk := stream.read(1 << 20):
            checksum.update(chunk)
    return checksum.hexdigest() == expected


@contextmanager
def _get(url: str, settings: FetchSettings, start: int = 0) -> Iterator[urllib3.BaseHTTPResponse]:
    """The response, from byte `start` on if the server allows it. Each redirect may need another proxy."""
    headers = {"User-Agent": f"nameguess/{version('nameguess')}", **({"Range": f"bytes={start}-"} if start else {})}
    for _ in range(REDIRECTS):
        with (
            _pool(url) as pool,
            pool.request(
                "GET", url, headers=headers, timeout=settings.timeout, retries=False, preload_content=False
            ) as response,
        ):
            if location := response.get_redirect_location():
                url = urljoin(url, location)
                continue
            status, wait = f"HTTP {response.status}", urllib3.Retry().get_retry_after(response)
            if response.status < 300:
                yield response
                return
            if response.status == 429 or response.status >= 500 or wait is not None:
                by_the_minute = wait is None and response.status == 429
                raise _TransientError(status, 60 if by_the_minute else wait or 0)
            raise ValueError(status)
    raise ValueError("too many redirects")


def _pool(url: str) -> urllib3.PoolManager:
    """Through the proxy that the environment names, if any."""
    address, proxies = urllib3.util.parse_url(url), getproxies()
    proxy = proxies.get(address.scheme or "") or proxies.get("all")
    if not proxy or proxy_bypass(address.netloc or ""):
        return urllib3.PoolManager()
    via = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=via.auth and unquote(via.auth))
    return urllib3.ProxyManager(via._replace(auth=None).url, proxy_headers=login)


def _retried(action: Callable[[], Any], url: str, settings: FetchSettings) -> Any:
    for attempt in count():
        try:
            return action()
        except (_TransientError, urllib3.exceptions.HTTPError, OSError, ValueError) as error:
            wait = max(getattr(error, "wait", 0), min(2**attempt / 4, 60))
            if isinstance(error, OSError | ValueError) or attempt >= settings.retries or wait > LONGEST_WAIT:
                cause = first_line(error).rstrip(".")
                message = f"cannot fetch {url}: {cause}; run again to resume, or use a local folder"
                raise NameguessError(message) from error
            time.sleep(wait)
