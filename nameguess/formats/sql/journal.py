"""What `apply` leaves behind: for each run, a script that undoes it and a record of what it wrote."""

import json
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.formats.readers.text import naming_errors
from nameguess.formats.sql.comments import comment_statements
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.plan import Change, Location

FORMAT = 1


def save_undo(folder: Path, changes: Sequence[Change], address: Address) -> Path:
    """Write the script to disk, whole or not at all."""
    script = address.dialect.script(comment_statements([change.undone() for change in changes], address.dialect))
    stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
    path = folder / f"{stamp}.sql"
    with naming_errors(f"cannot save the undo script in {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(f"-- Puts back the comments that nameguess apply changed at {stamp}.\n{script}".encode())
            file.flush()
            os.fsync(file.fileno())
    return path


def save_record(undo: Path, changes: Sequence[Change], address: Address) -> None:
    comments = [{"location": c.location, "before": c.before, "after": c.comment} for c in changes]
    record = {"format": FORMAT, "database": _identity(address), "undo": undo.name, "comments": comments}
    path = undo.with_suffix(".json")
    with (
        naming_errors(f"the comments are written, and {undo} undoes them, but {path} is not"),
        replacing(path) as draft,
    ):
        draft.write_text(json.dumps(record, ensure_ascii=False) + "\n", "utf-8")


def recorded(folder: Path, address: Address) -> set[tuple[Location, str]]:
    """The (location, comment) pairs that earlier runs wrote into this database."""
    found: set[tuple[Location, str]] = set()
    for path in folder.glob("*T*Z.json"):
        try:
            record = json.loads(path.read_bytes())
            if record["format"] > FORMAT:
                raise NameguessError(f"{path}: made by a newer nameguess (format {record['format']}); upgrade")
            if record["database"] == _identity(address):
                found.update((tuple(comment["location"]), comment["after"]) for comment in record["comments"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise NameguessError(f"{path}: this record is damaged ({first_line(error)}): move it away") from error
    return found


def _identity(address: Address) -> str:
    return str(address.path or address.name)
