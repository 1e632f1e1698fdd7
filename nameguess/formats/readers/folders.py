"""Which files of a folder are inputs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError, first_line

PROJECT_FILE = "dbt_project.yml"
YAML_SUFFIXES = (".yml", ".yaml")

_NOT_DATA = re.compile(
    r"[.].*|~\$.*|.*~"  # hidden files, Excel's locks, editors' backups
    r"|(readme|licen[cs]e|changelog|notice)([.](md|txt|rst))?"
    r"|thumbs[.]db|desktop[.]ini|__macosx|__pycache__"
    r"|_success|_(common_)?metadata|_delta_log|_(started|committed)_\d+"  # Spark's markers
    r"|.*[.](sas7bcat|sas7bndx|wal|(db|sqlite3?)-(wal|shm|journal))",
    re.IGNORECASE,
)
_BESIDE_DBASE = re.compile(r"(?i)(.+?)[.](sh[px]|shp[.]xml|prj|cpg|sb[nx]|qix|qpj|qmd|dbt|fpt|[cmn]dx)")
"""The other parts of a shapefile, and dBase's memos and indexes."""


def is_dbt_project(path: Path) -> bool:
    return path.name == PROJECT_FILE or os.path.isfile(path / PROJECT_FILE)  # noqa: PTH113 (it never raises)


def project_around(path: Path) -> Path | None:
    """The folder of the dbt project that holds a path."""
    path = Path(os.path.realpath(path))
    return next((f for f in (path, *path.parents) if os.path.isfile(f / PROJECT_FILE)), None)  # noqa: PTH113


def project_of_part(path: Path) -> Path | None:
    """The dbt project of which `path` is a folder of models, seeds or snapshots, or one model's SQL."""
    is_code = path.suffix in (".sql", ".py") and os.path.isfile(path)  # noqa: PTH113
    if (is_code or os.path.isdir(path)) and (root := project_around(path)):  # noqa: PTH112
        from nameguess.formats.dbt.project import Layout

        with suppress(NameguessError):  # a project file that cannot be read names no folders
            return root if Layout(root).holds(path) else None
    return None


def sibling(path: Path, suffix: str) -> Path | None:
    """Another file of the same shapefile."""
    return next((other for other in map(path.with_suffix, (suffix, suffix.upper())) if os.path.isfile(other)), None)  # noqa: PTH113


def walk(path: Path, on_error: ErrorHandler, visited: set[str] | None = None) -> Iterator[Path]:
    """The files and dbt projects at or under `path`, in order of name. Links are followed, each folder once."""
    if not os.path.isdir(path) or is_dbt_project(path):  # noqa: PTH112
        yield path
        return
    visited = set() if visited is None else visited
    if (real := os.path.realpath(path)) in visited:
        return
    visited.add(real)
    try:
        children = sorted(path.iterdir(), key=lambda child: child.name)
    except OSError as error:
        on_error(NameguessError(f"{path}: {first_line(error)}"))
        return
    for child in children:
        beside = _BESIDE_DBASE.fullmatch(child.name)
        if _NOT_DATA.fullmatch(child.name) or (beside and sibling(path / f"{beside[1]}.dbf", ".dbf")):
            continue
        if os.path.exists(child) and not (child.is_file() or child.is_dir()):  # noqa: PTH110 (it never raises)
            on_error(NameguessError(f"{child}: a pipe, socket or device is read only when it is named itself"))
        else:
            yield from walk(child, on_error, visited)
