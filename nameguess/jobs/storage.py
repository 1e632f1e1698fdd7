"""Files on any file system that fsspec knows."""

import json
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from stat import S_ISDIR
from typing import IO, Any, NamedTuple

import fsspec
from filelock import FileLock
from fsspec.implementations.local import LocalFileSystem

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing

Location = str | Path
"""A local path or an fsspec URL."""

_STAMPS = ("ETag", "etag", "md5Hash", "mtime", "LastModified", "last_modified", "created")


class File(NamedTuple):
    url: str
    name: str
    """Its path within the folder that was listed."""
    size: int
    stamp: str
    """Changes when the file is written."""


def locate(location: Location) -> tuple[Any, str]:
    """The file system, and the path on it."""
    try:
        system, path = fsspec.url_to_fs(str(location))
    except (ImportError, ValueError) as error:
        raise NameguessError(f"{location}: cannot open this kind of location: {first_line(error)}") from error
    return system, path


def join(folder: Location, *names: str) -> str:
    return "/".join([str(folder).rstrip("/"), *names])


def exists(location: Location) -> bool:
    system, path = locate(location)
    return bool(system.exists(path))


def absolute(location: Location) -> str:
    """The same place for a process with another working directory."""
    system, path = locate(location)
    return str(system.unstrip_protocol(path))


def files_under(location: Location) -> list[File]:
    """The files in a folder and its subfolders, or the one file, by name. Hidden ones and drafts are left out."""
    system, root = locate(location)
    system.invalidate_cache()
    if not system.exists(root):
        raise NameguessError(f"{location}: no such file or folder")
    files = []
    try:
        found = dict(_local_files(root)) if isinstance(system, LocalFileSystem) else system.find(root, detail=True)
    except OSError as error:
        raise NameguessError(f"{error.filename or location}: cannot read it: {first_line(error)}") from error
    for path, details in sorted(found.items()):
        name = path.removeprefix(root).lstrip("/") or path.rpartition("/")[2]
        if not is_hidden(name):
            stamp = next((str(details[key]) for key in _STAMPS if key in details), "")
            files.append(File(system.unstrip_protocol(path), name, details["size"], stamp))
    return files


def _local_files(path: str, above: tuple[tuple[int, int], ...] = ()) -> Iterator[tuple[str, dict[str, Any]]]:
    """fsspec's own search silently leaves out linked and unreadable folders, and misses changes to linked files."""
    status = Path(path).stat()
    if not S_ISDIR(status.st_mode):
        yield path, {"size": status.st_size, "mtime": status.st_mtime}
    elif (folder := (status.st_dev, status.st_ino)) not in above:
        for child in Path(path).iterdir():
            if not is_hidden(child.name) and child.name != "lost+found":
                yield from _local_files(child.as_posix(), (*above, folder))


def is_hidden(name: str) -> bool:
    return name.startswith(".") or "/." in name


@contextmanager
def reading(location: Location, compression: str | None = None) -> Iterator[IO[bytes]]:
    system, path = locate(location)
    try:
        file = system.open(path, "rb", compression=compression)
    except OSError as error:
        raise NameguessError(f"{location}: cannot read it: {first_line(error)}") from error
    with file:
        yield file


@contextmanager
def writing(target: Location) -> Iterator[IO[bytes]]:
    """Yield a file that takes `target`'s place only if the block succeeds."""
    system, path = locate(target)
    folder = path.rpartition("/")[0]
    try:
        system.makedirs(folder, exist_ok=True)
        if isinstance(system, LocalFileSystem):
            with replacing(Path(path), keep_suffix=False) as draft, draft.open("wb") as file:
                yield file
        else:  # a hidden name, for the file systems that show half an upload
            upload = f"{folder}/.{uuid.uuid4().hex}.part"
            with system.open(upload, "wb") as file:
                yield file
            system.mv(upload, path)
    except OSError as error:
        raise NameguessError(f"{target}: cannot write it: {first_line(error)}") from error


@contextmanager
def exclusive(location: Location) -> Iterator[None]:
    """Make runs take turns at a local path. Other file systems have no locks."""
    system, path = locate(location)
    folder, _, name = path.rpartition("/")
    with ExitStack() as held:
        if isinstance(system, LocalFileSystem):
            try:
                held.enter_context(FileLock(f"{folder}/.{name}.lock"))
            except OSError as error:
                raise NameguessError(f"{folder}: cannot write there: {first_line(error)}") from error
        yield


def read_json(location: Location) -> Any:
    with reading(location) as file:
        try:
            return json.load(file)
        except ValueError as error:
            raise NameguessError(f"{location}: not JSON: {first_line(error)}; delete it and run again") from error


def write_json(target: Location, value: object, sort_keys: bool = True) -> None:
    with writing(target) as file:
        file.write(json.dumps(value, sort_keys=sort_keys).encode())
