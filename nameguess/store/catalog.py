"""The catalog: the latest label of every column of every source."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa

from nameguess.schema.expansion import SURE
from nameguess.store.database import Row, Store


class Place(NamedTuple):
    location: tuple[str, ...]
    occurrence: int
    """Counts the columns of one source that have the same location."""


def fingerprints(store: Store, source: str) -> dict[Place, str]:
    rows = store.query("SELECT location, occurrence, fingerprint FROM catalog WHERE source = ?", source)
    return {Place(tuple(row["location"]), row["occurrence"]): row["fingerprint"] for row in rows}


def replace_columns(store: Store, source: str, old: Iterable[Place], new: list[Row]) -> None:
    with store.transaction() as connection:
        if places := [place._asdict() for place in old]:
            connection.register("places", pa.Table.from_pylist(places))
            connection.execute(
                "DELETE FROM catalog WHERE source = ? AND (location, occurrence) IN (FROM places)", [source]
            )
        if new:
            connection.register("labels", pa.Table.from_pylist(new))
            connection.execute("INSERT INTO catalog BY NAME SELECT ? AS source, * FROM labels", [source])


def changed_in(store: Store, run: str, limit: int) -> list[Row]:
    return store.query(
        """
        SELECT source, array_to_string(location, '.') AS column, change, label, round(confidence, 2) AS confidence
        FROM catalog WHERE run = ? ORDER BY change DESC, source, location LIMIT ?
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
        FROM catalog WHERE confidence < ? AND source IN ?
        GROUP BY name, label ORDER BY sum(1 - catalog.confidence) DESC, name, label LIMIT ?
        """,
        SURE,
        sources,
        limit,
    )
