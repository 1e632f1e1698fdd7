"""Stage 1: download the public data. Files are checked against their published checksums, and resume where cut off."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from typing import Annotated, Any, NamedTuple

import httpx
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from nameguess.errors import NameguessError, first_line
from nameguess.jobs.settings import Progress, Settings, ignore
from nameguess.jobs.storage import Location, exclusive, join, locate

GITTABLES_RECORD = 6517052
CITY_REPOSITORY = "amazon-science/nameguess"
PAIRS_REPOSITORY = "google-research-datasets/WikipediaAbbreviationData"
PROGRESS_BYTES = 1 << 20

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


class _ChecksumError(Exception):
    pass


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
    def get() -> httpx.Response:
        return httpx.get(url, timeout=settings.timeout, follow_redirects=True).raise_for_status()

    response = _retried(get, url, settings)
    try:
        yield response.json()
    except (KeyError, TypeError, ValueError) as error:
        raise NameguessError(f"{url}: not the expected list of files: {first_line(error)}") from error


def _fetch_all(files: list[Remote], target: Location, settings: FetchSettings, progress: Progress) -> list[str]:
    fetched, done, total = [], 0, sum(file.size for file in files)
    with httpx.Client(timeout=settings.timeout, follow_redirects=True) as http:
        for file in files:
            name = file.name.replace("\\", "/").rpartition("/")[2].lstrip(".")  # a server names no folder of ours
            fetched.append(join(target, name))
            download = partial(_download, http, file, fetched[-1], partial(_offset, progress, done, total))
            _retried(download, file.url, settings)
            progress(done := done + file.size, total)
    return fetched


def _offset(progress: Progress, before: int, total: int, received: int) -> None:
    progress(before + received, total)


def _download(http: httpx.Client, file: Remote, target: str, on_bytes: Callable[[int], None]) -> None:
    system, path = locate(target)
    folder, _, name = path.rpartition("/")
    draft = f"{folder}/.{name}.part"
    system.makedirs(folder, exist_ok=True)
    with exclusive(target):
        if system.exists(path) and _is_intact(system, path, file):
            return
        received = system.size(draft) if system.exists(draft) else 0
        if received < file.size or not received:
            headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={received}-"} if received else {})}
            with http.stream("GET", file.url, headers=headers) as response:
                resumed = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
                with system.open(draft, "ab" if resumed else "wb") as stream:
                    for chunk in response.iter_bytes():
                        if stream.write(chunk) > stream.tell() % PROGRESS_BYTES:
                            on_bytes(stream.tell())
        if not _is_intact(system, draft, file):
            system.rm_file(draft)
            raise _ChecksumError("the download does not match its published checksum")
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


def _retried(action: Callable[[], Any], url: str, settings: FetchSettings) -> Any:
    attempts, wait = stop_after_attempt(settings.retries + 1), wait_exponential(0.25, max=60)
    try:
        return Retrying(stop=attempts, wait=wait, retry=retry_if_exception(_may_pass), reraise=True)(action)
    except (httpx.HTTPError, httpx.InvalidURL, _ChecksumError, OSError, ValueError) as error:
        cause = first_line(error).rstrip(".")
        raise NameguessError(f"cannot fetch {url}: {cause}; run again to resume, or use a local folder") from error


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return isinstance(error, httpx.TransportError | _ChecksumError)
