"""Write labels for people, programs, spreadsheets, databases and dbt. Each writer is imported when it is wanted."""

from collections.abc import Sequence
from io import BytesIO

from nameguess.errors import NameguessError
from nameguess.schema.expansion import SURE, ExpandedTable

FORMATS = ("table", "jsonl", "csv", "xlsx", "markdown", "ddl", "sql", "views", "dbt")
SELECTIVE_FORMATS = ("markdown", "ddl", "sql", "views", "dbt")
"""These leave out labels that are neither reviewed nor sure."""


def threshold(format: str, given: float | None) -> float:
    """The confidence that an unreviewed label needs. By default, Markdown shows all and marks the doubtful."""
    return given if given is not None else 0 if format == "markdown" else SURE


def render(
    tables: Sequence[ExpandedTable],
    format: str,
    dialect: str | None = None,
    min_confidence: float | None = None,
    questions: Sequence[tuple[str | float | None, ...]] = (),
) -> bytes:
    """A whole file in any format but `dbt`, which is merged into files: see `formats.dbt.writer`."""
    from nameguess.formats.writers import listing, spreadsheet

    min_confidence = threshold(format, min_confidence)
    match format:
        case "table":
            text = listing.aligned_table(tables)
        case "jsonl":
            file = BytesIO()  # the largest format is never held twice
            file.writelines(lines.encode(errors="replace") for lines in listing.json_lines(tables))
            return file.getvalue()
        case "markdown":
            text = listing.markdown(tables, min_confidence)
        case "ddl":
            from nameguess.formats.writers.ddl import create_tables

            text = create_tables(tables, dialect, min_confidence)
        case "csv":
            text = spreadsheet.csv_sheet(tables)
        case "xlsx":
            return spreadsheet.xlsx_sheet(tables, questions)
        case "sql":
            from nameguess.formats.sql.scripts import comments_sql

            text = comments_sql(tables, dialect, min_confidence)
        case "views":
            from nameguess.formats.sql.views import views_sql

            text = views_sql(tables, dialect, min_confidence)
        case _:
            raise NameguessError(f"cannot render the format {format!r}")
    return text.encode(errors="replace")
