"""The review sheet: its rows going out, and what people's edits to them mean coming back.

Every column has a row. The first row of a repeated name carries the `count` and speaks for its repeats, which
stand at the bottom, so each name is reviewed once.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from nameguess.formats.readers.text import UnreadableError
from nameguess.formats.selection import REJECTED, is_usable
from nameguess.schema.expansion import SURE, ExpandedTable, Expansion
from nameguess.schema.table import Column

FIELDS = (
    *("table", "position", "column", "label", "approved", "confidence", "count", "alternatives"),
    *("type", "comment", "description", "source", "suggested", "location", "rejected"),
)
QUESTIONS = "Questions"
"""The title of a workbook's second sheet, which is a glossary with its labels left to fill in."""
QUESTION_FIELDS = ("column", "label", "settles", "guesses", "examples", "carried")
"""`carried` repeats an answer from an earlier workbook, so that an edit can be told from it."""
SheetRow = tuple[str | int | float | None, ...]

_YES = {"yes", "y", "x", "ok", "true", "1", "approved", "approve", "✓", "✔", "√", "是", "ja", "wahr", "oui", "vrai"}
_NO = {"no", "n", "rejected", "reject", "否", "nein", "non"}
_UNMARKED = {"", "false", "0", "falsch", "faux"}  # an unticked box is no verdict
_FORMULA = r"'*\s*[=+\-@]|'*[\t\r]"


def sheet_rows(tables: Sequence[ExpandedTable]) -> list[SheetRow]:
    """Doubtful names first, the most repeated and least sure of them on top; then the sure ones; then repeats."""
    groups: dict[tuple[str, str], list[Expansion]] = defaultdict(list)
    rejected: dict[tuple[str, ...], list[str]] = defaultdict(list)
    declared: dict[tuple[tuple[str, ...], int], Column] = {}
    for table in tables:
        # A nested field's path stays one step, so that the last two are table and column.
        columns = [replace(e, location=(*table.table.namespace, e.table, e.column)) for e in table.columns]
        for position, label, is_rejected in table.verdicts:
            if is_rejected:
                rejected[columns[position].location].append(label)
            else:
                columns[position] = replace(columns[position], source="review")
        for e, column in zip(columns, table.table.columns, strict=True):
            declared[e.location, e.position] = column
            groups[e.column, e.label].append(e)
    ranked = [sorted(group, key=lambda e: (is_usable(e), e.confidence)) for group in groups.values()]
    ranked.sort(key=lambda group: (is_usable(group[0]), -len(group), min(group[0].confidence, SURE)))
    rows = [*((group[0], len(group)) for group in ranked), *((e, None) for group in ranked for e in group[1:])]
    return [_row(e, count, declared[e.location, e.position], rejected.get(e.location, ())) for e, count in rows]


def _as_json(texts: Sequence[str]) -> str:
    return json.dumps(texts, ensure_ascii=False)


def _from_json(cell: str) -> list[str] | None:
    try:
        texts = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    return texts if isinstance(texts, list) and all(isinstance(text, str) for text in texts) else None


def _row(e: Expansion, count: int | None, column: Column, rejected: Sequence[str]) -> SheetRow:
    confidence = math.floor(round(e.confidence * 1000, 6)) / 1000  # never rounded up to sure
    return (
        *(e.table, e.position, e.column, e.label, None, confidence, count, " | ".join(e.alternatives)),
        *(column.type, column.comment, e.description, e.source, e.label, _as_json(e.location)),
        _as_json(rejected) if rejected else None,
    )


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a CSV cell for a formula."""
    return "'" + cell if re.match(_FORMULA, cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell) else cell


def reviewed_labels(rows: Iterable[tuple[int, Mapping[str, str]]]) -> list[Expansion]:
    """The label of each numbered row. Those with a verdict have the source `review` or `rejected`."""
    read, verdicts = [], {}
    for number, row in rows:
        try:
            expansion, verdict = _expansion(row), _verdict(row)
        except UnreadableError as error:
            raise UnreadableError(f"row {number}: {error}") from error
        group = expansion.column, row["suggested"]
        if verdict is not None and row.get("count", "").strip():
            verdicts[group] = verdict
        read.append((expansion, group, verdict))
    return [_after(e, group[1], verdicts.get(group) if verdict is None else verdict) for e, group, verdict in read]


def rejected_before(number: int, row: Mapping[str, str]) -> list[str]:
    """The labels that earlier sheets rejected for a row's column."""
    if (labels := _from_json(row.get("rejected", "").strip() or "[]")) is None:
        raise UnreadableError(f"row {number}: its rejected labels are damaged: restore the cell or clear it")
    return labels


def is_edited(row: Mapping[str, str]) -> bool:
    return _verdict(row) is not None


def _after(expansion: Expansion, suggested: str, verdict: str | None) -> Expansion:
    if verdict is None:
        return expansion
    if not verdict:
        return replace(expansion, label=suggested.strip(), confidence=0.0, source=REJECTED)
    return replace(expansion, label=verdict, confidence=1.0, source="review")


def _verdict(row: Mapping[str, str]) -> str | None:
    """The label that the reviewer settled on, an empty one for a rejection, or None if the row was left alone."""
    mark, label = row.get("approved", "").strip().casefold(), row["label"].strip()
    if mark not in _YES | _NO | _UNMARKED:
        raise UnreadableError(f"approved is {row['approved']!r}: write yes or no, or leave it empty")
    if label.split() != row["suggested"].split():
        return label
    return label if mark in _YES else "" if mark in _NO else None


def _expansion(row: Mapping[str, str]) -> Expansion:
    """Names come from `location`, the one cell that no spreadsheet turns into a number or a date."""
    if len(location := _from_json(row["location"]) or []) < 2:
        raise UnreadableError("its location is missing or damaged: restore the cell or delete the row")
    confidence, position = read_confidence(row), _number(row, "position")
    label, source, description = (row.get(field, "").strip() for field in ("label", "source", "description"))
    table, column = location[-2:]
    return Expansion(table, int(position), column, label, confidence, (), source, tuple(location), "", description)


def read_confidence(row: Mapping[str, str]) -> float:
    if (confidence := _number(row, "confidence")) > 1:
        raise UnreadableError(f"confidence is {row['confidence']!r}: it must be between 0 and 1")
    return confidence


def _number(row: Mapping[str, str], field: str) -> float:
    number = re.fullmatch(r"\s*(\d*[.,]?\d+(?:[eE][-+]?\d\d?)?)\s*(%?)\s*", row.get(field, "").strip() or "0")
    if not number:
        raise UnreadableError(f"{field} is {row[field]!r}: it must be a number")
    return float(number[1].replace(",", ".")) / (100 if number[2] else 1)
