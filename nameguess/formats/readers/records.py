"""JSON Lines, and JSON files that hold a list of objects."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from nameguess.formats.readers.limits import MAX_DEPTH, check_name, check_width
from nameguess.formats.readers.text import HEAD_BYTES, Head, UnreadableError
from nameguess.schema.table import SAMPLE_ROWS, Column, Table, cell_text

HEAD_RECORDS = 50
"""How many records are searched for keys."""

_BETWEEN_RECORDS = re.compile(r"[\s,\]]*")
FieldPath = tuple[str, ...]


def read_records(name: str, head: Head) -> Table:
    records = [dict(_leaves(record, ())) for record in islice(_parse(head), HEAD_RECORDS)]
    paths = dict.fromkeys(path for record in records for path in record if path)
    if not paths:
        raise UnreadableError("the file is empty" if not records else "its objects have no keys")
    check_width(len(paths))
    parents = {path[:i] for path in paths for i in range(1, len(path))}  # null here, an object there
    columns = (
        nested_column(path, tuple(cell_text(record.get(path)) for record in records[:SAMPLE_ROWS]))
        for path in paths
        if path not in parents
    )
    return Table(name, tuple(columns))


def nested_column(path: FieldPath, values: tuple[str, ...], type: str = "", comment: str = "") -> Column:
    return Column(check_name(".".join(path)), values, type, comment, path=path if len(path) > 1 else ())


def _parse(head: Head) -> Iterator[dict[str, Any]]:
    text, decoder = re.sub(r"\A(\s*)\[", r"\1", head.text), json.JSONDecoder(parse_int=str, parse_float=str)
    end = 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line = text.count("\n", 0, gap.end()) + 1
        try:
            record, after = decoder.raw_decode(text, gap.end())
        except RecursionError:
            raise UnreadableError(f"line {line} is nested too deeply") from None
        except json.JSONDecodeError as error:
            if head.whole or "\n" in text[error.pos :].rstrip():
                raise UnreadableError(f"line {error.lineno} is not valid JSON ({error.msg})") from error
            if not end:
                raise UnreadableError(f"no record ends within its first lines or {HEAD_BYTES >> 20} MB") from error
            return
        if not isinstance(record, dict):
            raise UnreadableError(f"line {line} is not a JSON object")
        yield record
        end = after


def _leaves(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, object]]:
    if isinstance(value, dict) and value and len(path) < MAX_DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, (*path, _whole_characters(key)))
    elif isinstance(value, list) and value:
        for item in value[:HEAD_RECORDS]:
            yield from _leaves(item, path)
    else:
        yield path, _whole_characters(value) if isinstance(value, str) else value if isinstance(value, bool) else None


def _whole_characters(text: str) -> str:
    """JSON can escape half of a surrogate pair, which no output could encode."""
    return text.encode(errors="replace").decode()
