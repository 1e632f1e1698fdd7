"""What each run of `apply` leaves behind: a record of what it wrote, and a script that undoes it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.formats.readers.text import naming_errors
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.plan import Change, Location
from nameguess.formats.sql.scripts import comments_script

FORMAT = 1


class Entry(NamedTuple):
    location: Location
    before: str
    after: str


@dataclass(frozen=True)
class Run:
    record: Path

    @classmethod
    def new(cls, folder: Path) -> "Run":
        return cls(folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.json")

    @property
    def script(self) -> Path:
        return self.record.with_suffix(".sql")

    def save(self, changes: Sequence[Change], address: Address) -> None:
        """Put both files on disk, each whole or not at all. Without changes, there are none."""
        undo = comments_script([change.undone() for change in changes], address.dialect)
        comments = [{"location": c.location, "before": c.before, "after": c.comment} for c in changes]
        record = {"format": FORMAT, "database": _name(address), "undo": self.script.name, "comments": comments}
        texts = {
            self.script: f"-- Puts back the comments that nameguess apply changed at {self.record.stem}.\n{undo}",
            self.record: json.dumps(record, ensure_ascii=False) + "\n",
        }
        with naming_errors(f"cannot save the undo script in {self.record.parent}"):
            self.record.parent.mkdir(parents=True, exist_ok=True)
            for path, text in texts.items():
                if changes:
                    with replacing(path, durable=True) as draft:
                        draft.write_bytes(text.encode())
                else:
                    path.unlink(missing_ok=True)

    def retire(self) -> None:
        """Move the files of a run that has been undone out of the way."""
        folder = self.record.parent / "undone"
        with naming_errors(f"the comments are put back, but {self.record} cannot be moved"):
            folder.mkdir(exist_ok=True)
            for path in filter(Path.exists, (self.script, self.record)):
                path.replace(folder / path.name)


def recorded_runs(folder: Path, address: Address) -> dict[Run, list[Entry]]:
    """What earlier runs wrote into this database, the newest first."""
    runs = {}
    for path in sorted(folder.glob("*T*Z.json"), reverse=True):
        try:
            record = json.loads(path.read_bytes())
            if record["format"] > FORMAT:
                raise NameguessError(f"{path}: made by a newer nameguess (format {record['format']}); upgrade")
            if _without_login(record["database"]) == _without_login(_name(address)):
                runs[Run(path)] = [_entry(**comment) for comment in record["comments"]]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise NameguessError(f"{path}: this record is damaged ({first_line(error)}): move it away") from error
    return runs


def _entry(location: list[str], before: str, after: str) -> Entry:
    if not all(isinstance(text, str) for text in (*location, before, after)):
        raise TypeError("a name or a comment is not text")
    return Entry(tuple(location), before, after)


def _name(address: Address) -> str:
    return str(address.path or address.name)


def _without_login(name: str) -> str:
    """It is the same database through another driver or user, unless the user's name stands for the database's."""
    return re.sub(r"^[\w+]+://(?:[^/]*@)?(?=[^/]*/[^?])", "", name)
