"""A dictionary as text: for people, for programs, for a search engine and for `nameguess expand`."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields

from nameguess.abbreviation import TRUSTED
from nameguess.abbreviation.abbreviator import Abbreviation
from nameguess.abbreviation.model.phrases import units
from nameguess.formats.sheet import as_text
from nameguess.formats.writers.listing import harmless

_FIELDS = [field.name for field in fields(Abbreviation)]
_SYNONYM_SYNTAX = re.compile(r"[\\,=#]")


def export(entries: Sequence[Abbreviation], format: str, min_confidence: float = TRUSTED) -> str:
    match format:
        case "jsonl":
            records = (json.dumps({name: getattr(e, name) for name in _FIELDS}, ensure_ascii=False) for e in entries)
            return "".join(f"{_on_one_line(record)}\n" for record in records)
        case "csv":
            rows = (
                [e.full, e.abbreviation or "", str(e.confidence), " ".join(e.alternatives), e.problem or ""]
                for e in entries
            )
            return _csv([_FIELDS, *rows])
        case "glossary":
            return _csv([("column", "label"), *trusted(entries, min_confidence).items()])
        case "synonyms":
            # An analyser that cuts text into characters would find 京 in 南京.
            pairs = ((full, short) for short, full in trusted(entries, min_confidence).items() if len(short) > 1)
            return "".join(", ".join(map(_term, pair)) + "\n" for pair in pairs)
    return "".join(f"{harmless(_line(entry))}\n" if entry.full else "\n" for entry in entries)


def trusted(entries: Sequence[Abbreviation], min_confidence: float = TRUSTED) -> dict[str, str]:
    """The full form of each abbreviation that is neither doubtful nor ambiguous.

    It is ambiguous if it is also another entry's abbreviation, however doubtful, or another entry's full form.
    """
    meanings = defaultdict(set)
    for entry in entries:
        full = "".join(units(entry.full))
        for form in (full, entry.abbreviation):
            meanings[form].add(full)
    sure = (entry for entry in entries if entry.confidence >= min_confidence)
    return {e.abbreviation: e.full for e in sure if e.abbreviation and len(meanings[e.abbreviation]) == 1}


def _line(entry: Abbreviation) -> str:
    if entry.problem:
        return f"{entry.full}  ({entry.problem})"
    others = f"  or {', '.join(entry.alternatives[:3])}" if entry.alternatives else ""
    return f"{entry.full}  {entry.abbreviation}  {entry.confidence:.2f}{others}"


def _on_one_line(record: str) -> str:
    """Some readers end a line at these characters, which JSON leaves as they are."""
    return (
        record.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
        if not record.isprintable()
        else record
    )


def _term(text: str) -> str:
    return _SYNONYM_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _csv(rows: Iterable[Sequence[str]]) -> str:
    """Excel needs the byte-order mark to read UTF-8."""
    file = io.StringIO()
    csv.writer(file).writerows(map(as_text, row) for row in rows)
    return f"\ufeff{file.getvalue()}"
