"""Abbreviation dictionaries, and the answers of web searches."""

from nameguess.abbreviation.search.results import Results, Search
from nameguess.store.database import Row, Store


def cached_search(store: Store, server: str, search: Search) -> Search:
    """Each answer is kept as it arrives, so an interrupted run repeats no request. A failure is not kept."""

    def searching(phrases: tuple[str, ...]) -> Results:
        sql = "SELECT hits, titles, snippets FROM searches WHERE server = ? AND query = ?"
        if rows := store.query(sql, server, query := "\n".join(phrases)):
            return Results(**rows[0])
        results = search(phrases)
        with store.transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO searches VALUES (?, ?, ?, ?, ?)", [server, query, *results])
        return results

    return searching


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
