"""Write new entries so that YAML and dbt's Jinja both read them back as the same text."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

Item = dict[str, Any]
"""A new list entry. Its values are text, booleans or lists of further entries."""

_BRACE = "{{ '{' }}"


def without_jinja(text: str) -> str:
    """Text that Jinja renders as itself. A raw block would not do: the text could end it."""
    return re.sub(r"\{(?=[{%#])", _BRACE, text)


def rendered(text: str) -> str:
    """The reverse of `without_jinja`, and of a raw block."""
    return re.sub(r"\{%-?\s*(end)?raw\s*-?%\}", "", text).replace(_BRACE, "{")


def quoted(text: str) -> str:
    """JSON's strings are YAML's too, once the characters that YAML forbids or folds are escaped."""
    escaped = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", escaped)


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {inline(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return f"[{', '.join(map(inline, value))}]"
    plain = re.fullmatch(r"(?i)(?!(y|n|yes|no|on|off|true|false|null)$)[a-z_][a-z0-9_]*", value, re.ASCII)
    return value if plain else quoted(value)


def block(item: Item) -> Iterator[str]:
    for key, value in item.items():
        if isinstance(value, str | bool):
            yield f"{key}: {inline(value)}"
        else:
            yield f"{key}:"
            yield from (f"  {line}" for line in entries(value))


def entries(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        yield from (("  " if i else "- ") + line for i, line in enumerate(block(item)))
