"""Digests of content, which decide whether a stage must run again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nameguess.jobs.settings import digest
from nameguess.jobs.storage import Location, files_under, read_json, reading, write_json


@dataclass(frozen=True)
class Data:
    """Files that a stage reads."""

    locations: tuple[str, ...]
    digest: str

    @property
    def path(self) -> Path:
        """The folder, for the output of a stage."""
        return Path(self.locations[0])


def fingerprint(locations: Sequence[Location], memos: Path | None = None) -> Data:
    """The digest covers the files' names and bytes, not where they lie or when they were written.

    With a folder for `memos`, a file is read again only when its size or time stamp has changed.
    """
    return Data(tuple(map(str, locations)), digest(*(_digest_folder(location, memos) for location in locations)))


def _digest_folder(location: Location, memos: Path | None) -> str:
    memo = memos / f"{digest(str(location))}.json" if memos else None
    known = read_json(memo) if memo and memo.exists() else {}
    hashes, whole = {}, hashlib.sha256()
    for file in files_under(location):
        version = digest(file.url, file.size, file.stamp)
        hashes[version] = (file.stamp and known.get(version)) or _digest_file(file.url)
        whole.update(json.dumps([file.name, hashes[version]]).encode())
    if memo and hashes != known:
        write_json(memo, hashes)
    return whole.hexdigest()


def _digest_file(url: str) -> str:
    content = hashlib.sha256()
    with reading(url) as file:
        while block := file.read(2**20):
            content.update(block)
    return content.hexdigest()[:24]
