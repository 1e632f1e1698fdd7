"""Hand one file to the reader of its format. Each reader is imported when a file needs it."""

import gzip
import re
import shutil
import tempfile
from pathlib import Path
from typing import IO, cast

from nameguess.errors import ErrorHandler
from nameguess.formats.readers.dbase import read_dbase
from nameguess.formats.readers.delimited import read_delimited
from nameguess.formats.readers.folders import YAML_SUFFIXES
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.readers.records import read_records
from nameguess.formats.readers.sheets import sheet_tables
from nameguess.formats.readers.text import UnreadableError, doubting, read_head
from nameguess.schema.table import Table

FORMATS = {
    **dict.fromkeys([".csv", ".txt", ".psv"], "csv"),
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    ".xls": "xls",
    **dict.fromkeys([".sas7bdat", ".xpt", ".dta", ".sav", ".zsav", ".por"], "data set"),
    **dict.fromkeys([".dbf", ".shp"], "dbase"),
    **dict.fromkeys([".db", ".sqlite", ".sqlite3", ".duckdb"], "database"),
    **dict.fromkeys([".sql", ".ddl"], "ddl"),
    **dict.fromkeys(YAML_SUFFIXES, "dbt"),
}
SCHEMA_FORMATS = ("database", "ddl", "dbt")
"""Formats that name their own tables and schemas."""

_START, _PIPE_START = 16, 4096
_SQL = re.compile(
    rb"""(?ix) (?:(?:\#|rem\b|prompt\b).*\n\s*+)*  # the remarks of BigQuery, MySQL and SQL*Plus
    (?: --+[\s\w] | /\* | use\ \[ | set\ \w+\ (?:on|off)\b
      | (?:create|drop|replace)\s+(?:\w+\s+){0,4}(?:table|view|schema|database|type|sequence|extension)\s
      | \.logon\s | \\(?:c|connect|set|echo|restrict)\s | connect\ to\s | :setvar\s | \{[%\#]
      | (?:begin(?:\ transaction)? | (?:use|pragma|database)\ [^\s,;]+ | set\ [\w.]+\s*(?:=|to\s)[^;\n]*);\s )"""
)
"""How scripts start, and headers such as `create date,use case` do not."""


def format_of(path: Path) -> str | None:
    """What the extension says."""
    return FORMATS.get(_unzipped(path).suffix.lower())


def read_file(path: Path, options: ReadOptions, on_error: ErrorHandler) -> tuple[str, list[Table]]:
    """A file's format and its tables. Where the first bytes and the extension disagree, the bytes are right."""
    name = _unzipped(path).stem.encode(errors="replace").decode()
    with cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        start = stream.read(_START)
        kind = _format_by_content(start, path) or format_of(path)
        if kind is None:
            raise UnreadableError("unknown kind of file: nameguess expand --help lists those that are read")
        if kind in ("csv", "tsv", "json"):
            return kind, _read_text(name, kind, stream, start, options)
    if path.suffix.lower() == ".gz":
        raise UnreadableError("only CSV, TSV and JSON Lines are read through gzip: unpack it, or pipe it in from zcat")
    return kind, _read_by_path(name, kind, path, options, on_error)


def read_pipe(name: str, stream: IO[bytes], options: ReadOptions, on_error: ErrorHandler) -> list[Table]:
    """Read a stream that has no extension and cannot be rewound."""
    start = stream.read(_PIPE_START)
    kind = _format_by_content(start[:_START]) or ("ddl" if _starts_like_sql(start) else None)
    if kind is None:
        return _read_text(name, None, stream, start, options)
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("wb") as copy:
            copy.write(start)
            shutil.copyfileobj(stream, copy)
        if kind == "ddl":
            from nameguess.formats.ddl.script import read_ddl

            return read_ddl(path, options, on_error, shown=name)
        return _read_by_path(name, kind, path, options, on_error)


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _starts_like_sql(start: bytes) -> bool:
    """SQL's keywords are ASCII, which UTF-16 only pads with zeros."""
    return bool(_SQL.match(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")))


def _format_by_content(start: bytes, path: Path | None = None) -> str | None:
    if not start:
        raise UnreadableError("the file is empty")
    if start.startswith(b"SQLite format 3\0") or (start[8:12] == b"DUCK" and b"\0" in start[12:]):
        return "database"
    if start.startswith(b"PGDMP\1"):
        raise UnreadableError("this is a pg_dump archive: pg_restore --schema-only -f - prints its SQL")
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    if path is None or format_of(path):  # other programs use these containers too
        if start.startswith(b"PK\3\4"):
            return "xlsx"
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            return "xls"
    if path and path.suffix.lower() == ".xls":  # what many programs export for Excel is text
        if start.lstrip(b"\xef\xbb\xbf \r\n").startswith((b"<", b"MIME-")):
            raise UnreadableError("this is a web page or XML, and no workbook: open it in Excel, and save it as .xlsx")
        return "xls" if re.match(rb"\t[\0-\x08]", start) else "tsv"  # Excel 4 and older have no container
    return None


def _read_text(name: str, kind: str | None, stream: IO[bytes], start: bytes, options: ReadOptions) -> list[Table]:
    head = read_head(stream, options.encoding, start)
    if kind == "json" or (kind is None and "".join(head.text[:200].split()).startswith(('{"', '[{"'))):
        return doubting([read_records(name, head)], head.guessed)
    return doubting(read_delimited(name, head, "\t" if kind == "tsv" else ",", options.header_rows), head.guessed)


def _read_by_path(name: str, kind: str, path: Path, options: ReadOptions, on_error: ErrorHandler) -> list[Table]:
    match kind:
        case "parquet":
            from nameguess.formats.readers.arrow import read_parquet

            return [read_parquet(name, path, options.sample)]
        case "xlsx":
            from nameguess.formats.readers.workbook import read_sheets

            return sheet_tables(name, path, read_sheets(path, whole=False), options, on_error)
        case "xls":
            from nameguess.formats.readers.xls import read_old_sheets

            return sheet_tables(name, path, read_old_sheets(path, options.encoding), options, on_error)
        case "data set":
            from nameguess.formats.readers.data_sets import read_data_set

            return [read_data_set(name, path, options)]
        case "dbase":
            return read_dbase(name, path, options.encoding)
        case "dbt":
            from nameguess.formats.dbt.reader import read_project

            return read_project(path, options, on_error)
        case "ddl":
            from nameguess.formats.ddl.script import read_ddl

            return read_ddl(path, options, on_error)
        case _:
            from nameguess.formats.sql.database import read_database

            return read_database(path, options, on_error)
