"""Cut a corpus into shards: runs of files, or of one zip's members, that a worker can read on its own."""

import io
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

from nameguess.jobs.storage import File, is_hidden, reading
from nameguess.training.cleaning.formats import PARQUET, SUFFIXES

SHARD_BYTES = 32 << 20

_LOCAL_HEADER = struct.Struct("<26xHH")
"""What precedes a member's name and extra field in a zip: it ends with their lengths."""


class Member(NamedTuple):
    """What a zip's index says of a file. With it, a worker need not load an index that grows with the zip."""

    name: str
    offset: int
    size: int
    full_size: int
    method: int
    crc: int


class Entry(NamedTuple):
    source: str
    name: str
    open: Callable[[], AbstractContextManager[Any]]


class Shard(NamedTuple):
    files: tuple[File, ...]
    members: tuple[Member, ...] = ()
    """Of the one zip in `files`."""

    @property
    def size(self) -> int:
        return sum(part.size for part in self.members or self.files)

    def entries(self) -> Iterator[Entry]:
        if not self.members:
            for file in self.files:
                yield Entry(file.name.rpartition("/")[0], file.name, partial(reading, file.url))
            return
        (archive,) = self.files
        with reading(archive.url) as stream:
            for member in self.members:
                yield Entry(archive.name[:-4], f"{archive.name}/{member.name}", partial(_open, stream, member))


def is_corpus_file(file: File) -> bool:
    return file.name.lower().endswith((*SUFFIXES, ".zip"))


def plan_shards(files: list[File], most: int) -> Iterator[Shard]:
    """Lazily, in an order that depends on the files' names alone."""
    loose = []
    for file in files:
        members = _members(file) if file.name.lower().endswith(".zip") else None
        if members is None:  # a zip with no index goes with the others, to be counted as corrupt
            loose.append(file)
        else:
            yield from (Shard((file,), run) for run in _runs(members, most))
    yield from map(Shard, _runs(loose, most))


_Sized = TypeVar("_Sized", File, Member)


def _runs(parts: Iterable[_Sized], most: int) -> Iterator[tuple[_Sized, ...]]:
    run, size = [], 0
    for part in parts:
        run.append(part)
        size += part.size
        if len(run) == most or size >= SHARD_BYTES:
            yield tuple(run)
            run, size = [], 0
    if run:
        yield tuple(run)


def _members(file: File) -> list[Member] | None:
    with reading(file.url) as stream:
        try:
            index = zipfile.ZipFile(stream).infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return None
    return [
        Member(each.filename, each.header_offset, each.compress_size, each.file_size, each.compress_type, each.CRC)
        for each in index
        if each.filename.lower().endswith(SUFFIXES) and not is_hidden(each.filename.removeprefix("./"))
    ]


def _open(archive: Any, member: Member) -> AbstractContextManager[Any]:
    archive.seek(member.offset)
    archive.seek(sum(_LOCAL_HEADER.unpack(archive.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
    index = zipfile.ZipInfo(member.name)
    index.compress_size, index.file_size, index.compress_type, index.CRC = member[2:]
    stream = zipfile.ZipExtFile(archive, "r", index)
    return nullcontext(pa.BufferReader(stream.read()) if member.name.lower().endswith(PARQUET) else stream)
