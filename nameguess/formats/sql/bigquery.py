"""BigQuery's tables, through the client that its SQLAlchemy plug-in opens. The plug-in flattens nested fields."""

from collections.abc import Iterator, Sequence
from typing import Any

from nameguess.errors import ErrorHandler
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.alchemy import AlchemyConnection
from nameguess.schema.table import Column, Table

_KINDS = {"VIEW": "view", "MATERIALIZED_VIEW": "materialized view", "EXTERNAL": "foreign table"}
_TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


def bigquery_tables(connection: AlchemyConnection, options: ReadOptions, on_error: ErrorHandler) -> Iterator[Table]:
    """The URL's data set, or else all of its project's."""
    from google.api_core.exceptions import GoogleAPICallError

    plugin: Any = connection.alchemy.dialect
    client, project = _client(connection), plugin.project_id
    if plugin.dataset_id and not options.schemas:
        datasets = [plugin.dataset_id]
    else:
        datasets = sorted(d.dataset_id for d in client.list_datasets(project) if options.wants_schema(d.dataset_id))
    for dataset in datasets:
        try:
            names = sorted(table.table_id for table in client.list_tables(f"{project}.{dataset}"))
        except GoogleAPICallError as error:
            on_error(connection.address.error(f"cannot list the tables of {dataset}", error))
            continue
        for name in names:
            try:
                if options.wants_table(name, [dataset]):
                    yield bigquery_table(connection, (project, dataset, name))
            except GoogleAPICallError as error:
                on_error(connection.address.error(f"cannot read {dataset}.{name}", error))


def bigquery_table(connection: AlchemyConnection, name: tuple[str, ...]) -> Table:
    table = _client(connection).get_table(".".join(name))
    columns, kind = tuple(_columns(table.schema)), _KINDS.get(table.table_type, "table")
    return Table(name[2], columns, name[1:2], table.description or "", "bigquery", kind, name)


def _client(connection: AlchemyConnection) -> Any:
    driver: Any = connection.alchemy.connection.driver_connection
    return driver._client


def _columns(fields: Sequence[Any], parent: tuple[str, ...] = ()) -> Iterator[Column]:
    for field in fields:
        path, comment, required = (*parent, field.name), field.description or "", field.mode == "REQUIRED"
        yield Column(".".join(path), (), _type(field), comment, path=path if parent else (), not_null=required)
        yield from _columns(field.fields, path)


def _type(field: Any) -> str:
    inner = ", ".join(f"{part.name} {_type(part)}" for part in field.fields)
    kind = f"STRUCT<{inner}>" if inner else _TYPES.get(field.field_type, field.field_type)
    return f"ARRAY<{kind}>" if field.mode == "REPEATED" else kind
