"""Labels in input order: a table for the terminal, JSON Lines, and a Markdown data dictionary."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import fields

from nameguess.formats.comments import written_by_people
from nameguess.formats.selection import is_usable
from nameguess.formats.writers.facts import Facts, column_facts
from nameguess.schema.expansion import SURE, ExpandedTable, Expansion

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_PADDED_WIDTH = 48
"""One longer name pushes its own row out of line, and does not widen all the others."""


def json_lines(tables: Sequence[ExpandedTable]) -> Iterator[str]:
    """One table's lines at a time."""
    names = [field.name for field in fields(Expansion)]
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for table in tables:
        pairs = zip(table.columns, column_facts(table.table), strict=True)
        text = "".join(encode({n: getattr(e, n) for n in names} | facts._asdict()) + "\n" for e, facts in pairs)
        yield re.sub("[\x7f-\x9f\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", text)  # some readers end lines there


def aligned_table(tables: Sequence[ExpandedTable]) -> str:
    return "\n".join(map(_aligned, tables))


def markdown(tables: Sequence[ExpandedTable], min_confidence: float = 0) -> str:
    sections = (_section(table, min_confidence) for table in tables)
    return "\n".join(["# Data dictionary\n\nA label that ends in (?) is a doubtful guess.\n", *sections])


def shown_label(label: Expansion, min_confidence: float) -> str:
    """Nothing under `min_confidence`, and a mark on what passes it without being sure."""
    if not is_usable(label, min_confidence):
        return ""
    return label.label if is_usable(label) else f"{label.label} (?)"


def shown_confidence(label: Expansion) -> str:
    """Never rounded up to sure."""
    return f"{int(round(label.confidence * 100, 6)) / 100:.2f}"


def harmless(text: str) -> str:
    """Text on one line, with nothing in it that a terminal would act on."""
    return _CONTROL.sub(lambda c: c[0].encode("unicode_escape").decode(), text)


def _title(expanded: ExpandedTable, min_confidence: float = 0) -> str:
    table, name = expanded.table, expanded.name
    title = table.full_name
    sure = is_usable(name, max(min_confidence, SURE))
    return f"{title} ({name.label})" if sure and name.label.lower() != table.name.lower() else title


def _aligned(expanded: ExpandedTable) -> str:
    rows = [("Column", "Label", "Confidence", "Alternatives")]
    for e in expanded.columns:
        confidence = shown_confidence(e).rjust(10)
        rows.append((harmless(e.column), harmless(e.label), confidence, harmless("; ".join(e.alternatives[:2]))))
    widths = [min(max(_width(row[i]) for row in rows), _PADDED_WIDTH) for i in range(4)]
    rows.insert(1, ("-" * widths[0], "-" * widths[1], "-" * widths[2], "-" * widths[3]))
    lines = [
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
    title = harmless(_title(expanded))
    return "\n".join([title, *lines] if title else lines) + "\n"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _section(expanded: ExpandedTable, min_confidence: float) -> str:
    table, facts = expanded.table, column_facts(expanded.table)
    shown = {
        "Column": table.names,
        "Label": [shown_label(e, min_confidence) for e in expanded.columns],
        "Type": [own.type for own in facts],
        "Constraints": [_constraints(own) for own in facts],
        "References": [".".join(filter(None, (own.references, own.referenced_column))) for own in facts],
        "Comment": [
            e.description or (column.comment if written_by_people(column.comment) and column.comment != e.label else "")
            for column, e in zip(table.columns, expanded.columns, strict=True)
        ],
    }
    columns = [[name, "---", *map(markdown_text, cells)] for name, cells in shown.items() if any(cells)]
    lines = [f"## {markdown_text(_title(expanded, min_confidence)) or 'Columns'}", ""]
    if written_by_people(about := expanded.name.description or table.comment) and about != expanded.name.label:
        lines += [f"About: {markdown_text(about)}", ""]
    rows = [f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)]
    return "\n".join(lines + (rows or ["No columns are known."])) + "\n"


def _constraints(facts: Facts) -> str:
    words = {"unique": facts.unique, "not null": facts.not_null}
    return "primary key" if facts.primary_key else ", ".join(word for word, holds in words.items() if holds)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is. Underscores inside words need no escape, which keeps names fit for prompts."""
    return _MARKUP.sub(r"\\\g<0>", harmless(" ".join(text.split())))
