"""Tables whose right labels are known."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError, first_line
from nameguess.pinyin.script import has_chinese
from nameguess.schema.table import Table


@dataclass(frozen=True, slots=True)
class LabelledTable:
    table: Table
    labels: tuple[str | None, ...]
    """One per column; `None` where the column is only context."""
    rivals: tuple[tuple[str, ...], ...] = ()
    """For each column, wrong labels that an adapter should learn to put behind the right one. Most sets have none."""

    @property
    def is_chinese(self) -> bool:
        return has_chinese("".join(filter(None, self.labels)))

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "LabelledTable":
        """From `{"table", "columns", "labels", "rows", "rivals"}`. Only `columns` and `labels` are needed."""
        columns, labels = record["columns"], record["labels"]
        if not isinstance(columns, list) or not isinstance(labels, list) or len(columns) != len(labels):
            raise ValueError("'columns' and 'labels' must be lists of the same length")
        table = Table.from_rows(str(record.get("table", "")), [*map(str, columns)], record.get("rows") or ())
        rivals = tuple(tuple(map(str, some)) for some in record.get("rivals", ()))
        if rivals and len(rivals) != len(columns):
            raise ValueError("'rivals' must have a list for each column")
        return cls(table, tuple(str(label) if label else None for label in labels), rivals)

    def to_record(self) -> dict[str, Any]:
        table = self.table
        record = {
            "table": table.name,
            "columns": table.names,
            "labels": [*self.labels],
            "rows": [*map(list, table.rows)],
        }
        return record | {"rivals": self.rivals} if self.rivals else record


def labelled_pairs(labelled: Iterable[LabelledTable]) -> list[tuple[str, str]]:
    """Each name that has a label, with that label."""
    return [(name, label) for t in labelled for name, label in zip(t.table.names, t.labels, strict=True) if label]


def read_labelled(path: Path) -> list[LabelledTable]:
    """Read JSON Lines with one table a line, or one of the NameGuess benchmark's `eval_*.json` files."""
    try:
        text = path.read_text("utf-8-sig")
        if text.lstrip().startswith("["):
            items = json.loads(text)
            records = items if all("columns" in item for item in items) else _benchmark_records(items)
        else:
            records = [json.loads(line) for line in text.split("\n") if line.strip()]
        tables = [LabelledTable.from_record(record) for record in records]
    except KeyError as error:
        raise NameguessError(f"{path}: not a labelled set: a record lacks {error}") from error
    except (OSError, ValueError, TypeError) as error:
        raise NameguessError(f"{path}: cannot read it as a labelled set: {first_line(error)}") from error
    if not any(any(table.labels) for table in tables):
        raise NameguessError(f"{path}: it holds no labelled column")
    return tables


def _benchmark_records(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The benchmark has an item per column. Those with the same id and prompt are one table."""
    groups = defaultdict(list)
    for item in items:
        groups[item["table_id"], item["table_prompt"]].append(item)
    records = []
    for (table_id, prompt), group in groups.items():
        columns = [item["technical_name"] for item in group]
        labels = [item["gt_label"] for item in group]
        records.append({"table": table_id, "columns": columns, "labels": labels, "rows": _rows(prompt, columns)})
    return records


def _rows(prompt: str, columns: list[str]) -> list[list[str]]:
    """The cells of `columns` in `column names: a, b <SEP> row 1: x, y <SEP> ...`.

    The prompt does not quote its cells, so a row with a comma inside one cannot be lined up and is left out.
    """
    lines = (line.partition(":")[2] for line in re.split(r"<SEP>|\n", prompt or ""))
    header, *rows = ([cell.strip() for cell in line.split(", ")] for line in lines)
    cells = (dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header))
    return [[row.get(column, "") for column in columns] for row in cells]
