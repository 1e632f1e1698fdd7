"""The catalog: the latest label of every column of every source."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

import pyarrow as pa

from nameguess.schema.expansion import SURE
from nameguess.store.database import Row, Store


class Place(NamedTuple):
    location: tuple[str, ...]
    occurrence: int
    """Counts the columns of one source that have the same location."""


def known_columns(store: Store, source: str) -> dict[Place, Row]:
    fields = "fingerprint, label, change, run, old_label, reason, missing_since"
    rows = store.query(f"SELECT location, occurrence, {fields} FROM catalog WHERE source = ?", source)
    return {Place(tuple(row.pop("location")), row.pop("occurrence")): row for row in rows}


def replace_columns(store: Store, source: str, old: Iterable[Place], new: list[Row]) -> None:
    with store.transaction() as connection:
        _for_places(connection, "DELETE FROM catalog", source, old)
        if new:
            connection.register("labels", pa.Table.from_pylist(new))
            connection.execute("INSERT INTO catalog BY NAME SELECT ? AS source, * FROM labels", [source])


def set_missing(store: Store, source: str, places: Iterable[Place], since: datetime | None) -> None:
    with store.transaction() as connection:
        _for_places(connection, "UPDATE catalog SET missing_since = ?", source, places, since)


def _for_places(connection: Any, statement: str, source: str, places: Iterable[Place], *parameters: object) -> None:
    if rows := [place._asdict() for place in places]:
        connection.register("places", pa.Table.from_pylist(rows))
        condition = "source = ? AND (location, occurrence) IN (FROM places)"
        connection.execute(f"{statement} WHERE {condition}", [*parameters, source])


def changed_in(store: Store, run: str, limit: int) -> list[Row]:
    return store.query(
        """
        SELECT source, array_to_string(location, '.') AS column, change, old_label, label,
               round(confidence, 2) AS confidence, reason
        FROM catalog WHERE run = ? ORDER BY change, source, location LIMIT ?
        """,
        run,
        limit,
    )


def needing_review(store: Store, sources: list[str], limit: int) -> list[Row]:
    """Each doubtful name and label once, those that stand for the most expected mistakes first."""
    return store.query(
        """
        SELECT location[-1] AS name, label, round(avg(confidence), 2) AS confidence, count(*) AS columns,
               min(source || ': ' || array_to_string(location, '.')) AS example,
               array_to_string(min(alternatives), '; ') AS alternatives
        FROM catalog WHERE confidence < ? AND source IN ? AND missing_since IS NULL
        GROUP BY name, label ORDER BY sum(1 - catalog.confidence) DESC, name, label LIMIT ?
        """,
        SURE,
        sources,
        limit,
    )
