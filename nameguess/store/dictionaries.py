"""Abbreviation dictionaries."""

from nameguess.store.database import Row, Store


def replace_dictionary(store: Store, name: str, run: str, entries: list[Row]) -> None:
    import pyarrow as pa

    with store.transaction() as connection:
        connection.execute("DELETE FROM abbreviations WHERE dictionary = ?", [name])
        if entries:
            connection.register("entries", pa.Table.from_pylist(entries))
            connection.execute(
                """
                INSERT INTO abbreviations SELECT ?, "full", abbreviation, confidence, alternatives, problem, ?
                FROM entries
                """,
                [name, run],
            )
