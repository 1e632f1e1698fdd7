"""Decide which labels become comments."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby

from nameguess.formats.comments import GUESS_MARK, written_by_people
from nameguess.formats.selection import NOISE, REJECTED, comment_for, described, is_noise, is_reviewed, is_usable
from nameguess.formats.sql.dialects import Dialect
from nameguess.schema.expansion import Expansion
from nameguess.schema.table import Column, Table

Location = tuple[str, ...]


class Skip(StrEnum):
    """Why a label is not written."""

    DOUBTFUL = "unreviewed and not sure enough"
    NOISE = NOISE
    REJECTED = "rejected in review"
    PEOPLE = "people have written a comment there"
    DONE = "already written"
    CHANGED = "changed since it was read"
    COPY = "the server would copy the whole table for it"
    UNSUPPORTED = "a comment cannot be set there safely"
    UNMATCHED = "no single column of the database has that location"


@dataclass(frozen=True, slots=True)
class Change:
    table: Table
    column: Column | None
    """None for the table's own comment."""
    comment: str
    """Empty to remove the comment."""

    @property
    def before(self) -> str:
        return (self.column or self.table).comment

    @property
    def location(self) -> Location:
        return (*self.table.place, *([self.column.name] if self.column else []))

    @property
    def name(self) -> str:
        return ".".join(self.location)

    def fits(self, now: Table | Column | None) -> bool:
        """Whether the table or column is still what was read."""
        if isinstance(now, Column) and (was := self.column):
            return (now.type, now.definition, now.comment) == (was.type, was.definition, was.comment)
        return isinstance(now, Table) and (now.kind, now.comment) == (self.table.kind, self.before)

    def undone(self) -> "Change":
        column = self.column and replace(self.column, comment=self.comment)
        return Change(self.table if column else replace(self.table, comment=self.comment), column, self.before)


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    skipped: Counter[Skip] = field(default_factory=Counter)


def places(tables: Iterable[Table]) -> dict[Location, tuple[Table, Column | None]]:
    """Each table and each column, by the location that a change to it has."""
    return {Change(t, column, "").location: (t, column) for t in tables for column in (None, *t.columns)}


def by_table(changes: Iterable[Change]) -> list[list[Change]]:
    return [list(group) for _, group in groupby(changes, lambda change: (change.table.namespace, change.table.name))]


def make_plan(
    labels: Iterable[tuple[Table, Column | None, Expansion]],
    dialect: Dialect,
    min_confidence: float,
    ours: Container[tuple[Location, str]] = (),
) -> Plan:
    """A guess only fills a gap. A reviewed label also replaces a guess, or a comment that is recorded as `ours`."""
    plan = Plan()
    for table, column, label in labels:
        label = described(label)
        change = Change(table, column, comment_for(replace(label, label=_as_stored(label.label, dialect))))
        before = change.before
        if label.source == REJECTED:
            if before == change.comment and can_hold(table, column, dialect):  # an earlier run wrote this very guess
                plan.changes.append(replace(change, comment=""))
            else:
                plan.skipped[Skip.REJECTED] += 1
        elif before == change.comment != "":
            plan.skipped[Skip.PEOPLE if label.source == "comment" else Skip.DONE] += 1
        elif written_by_people(before) and (label.source == "comment" or (change.location, before) not in ours):
            plan.skipped[Skip.PEOPLE] += 1
        elif before.strip() and not is_reviewed(label):
            plan.skipped[Skip.DONE] += 1
        elif not is_usable(label, min_confidence):
            plan.skipped[Skip.DOUBTFUL] += 1
        elif is_noise(label, min_confidence):
            plan.skipped[Skip.NOISE] += 1
        elif not can_hold(table, column, dialect):
            plan.skipped[Skip.UNSUPPORTED] += 1
        else:
            plan.changes.append(change)
    return plan


def _as_stored(label: str, dialect: Dialect) -> str:
    """The label as the database can store it, so that it compares equal when it is read back."""
    text = label.replace("\0", "").strip()
    if dialect.name == "mysql":  # its catalog holds no character beyond three bytes
        text = re.sub("[\U00010000-\U0010ffff]", "?", text)
    elif dialect.name in ("oracle", "tsql"):  # their clients act on lines and on $(...), even inside a string
        text = " ".join(text.split()).replace("$(", "$ (")
    return text[: dialect.comment_length - len(GUESS_MARK)].rstrip() if dialect.comment_length else text


def can_hold(table: Table, column: Column | None, dialect: Dialect) -> bool:
    if not table.name or (column and (column.path or not column.name)):
        return False
    if dialect.name == "bigquery":
        return table.kind in ("table", "view") or (table.kind == "materialized view" and not column)
    return dialect.name != "mysql" or (table.kind == "table" and (not column or bool(column.definition)))
