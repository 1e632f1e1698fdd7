"""The kind of a column's values, which tells `LONG` holding -122.4 from `LONG` holding "yes"."""

import re
from collections import Counter

from nameguess.rules.splitting import words
from nameguess.schema.table import Column

_PATTERNS = {
    "flag": r"(?i:y|n|yes|no|true|false|t|f)",
    "bit": r"[01](?:\.0)?",
    "year": r"(?:19|20)\d\d(?:\.0)?",
    "five digits": r"\d{5}(?:\.0)?",
    "small integer": r"\d\d?(?:\.0)?",
    "integer": r"-?\d{3,6}(?:\.0)?|-\d+|\d{1,3}(?:,\d{3})+",
    "long integer": r"\d+(?:\.0)?",
    "latitude": r"[2-6]\d\.\d{4,}",
    "longitude": r"-\d{2,3}\.\d{4,}",
    "fraction": r"-?0?\.\d+",
    "money": r"-?[$€£].*|-?[\d,]{3,}\.\d\d",
    "decimal": r"-?[\d,]*\.\d+",
    "percent": r"-?[\d.]+ ?%",
    "date": r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[T ](?:00|12):00:00.*)?",
    "timestamp": r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[T ].*",
    "time": r"\d\d?:\d\d.*",
    "link": r"(?:\{'url|https?:|www\.).*",
    "shape": r"(?:[{(]|(?:MULTI)?(?:POINT|POLYGON|LINE)).*",
    "address": r"\d+ +[A-Za-z0-9]+ [A-Za-z0-9 .]+",
    "state": r"[A-Z]{2}",
    "letters": r"[A-Z]{1,4}",
    "code": r"\S*\d\S*",
    "word": r"\S+",
    "words": r"\S+(?: +\S+){1,3}",
    "text": r".*",
}
KINDS = list(_PATTERNS)
_KIND = re.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()), re.DOTALL)
_DECLARED = {"timestamp": "timestamp", "datetime": "timestamp", "date": "date", "bool": "flag", "money": "money"}
_MISSING = {"", "nan", "none", "null", "n/a", "na"}


def value_words(column: Column) -> list[str]:
    return words(" ".join(value[:100] for value in column.values[:3]))


def value_kind(column: Column) -> int | None:
    """An index into `KINDS`: that of most sample values or, with none, that of the declared type."""
    values = [value for value in map(str.strip, column.values) if value.lower() not in _MISSING][:3]
    if values:
        kinds = Counter(match.lastindex or 1 for match in map(_KIND.fullmatch, values) if match)
        return max(kinds, key=kinds.__getitem__) - 1
    declared = column.type.lower()
    return next((KINDS.index(kind) for prefix, kind in _DECLARED.items() if declared.startswith(prefix)), None)
