"""Read settings from a TOML file and `KEY=VALUE` overrides, refusing any that are wrong."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from nameguess.errors import NameguessError, first_line
from nameguess.formats.sql.urls import is_url, redact
from nameguess.jobs.settings import Settings

Kind = TypeVar("Kind", bound=Settings)

_PLAINLY = {
    "extra_forbidden": "no such setting",
    "tuple_type": 'write a list, as in ["one", "two"]; in a shell, put the whole setting in single quotes',
    "string_type": "write text, in double quotes",
}


def load_settings(kind: type[Kind], path: Path, overrides: Sequence[str] = ()) -> Kind:
    """In any text, `{data}` stands for the setting `data`."""
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise NameguessError(f"{redact(str(path))}: cannot read it as TOML: {first_line(error)}") from None
    for override in overrides:
        _apply(override, values)
    try:
        return kind.model_validate(_filled(values, values.get("data")))
    except ValidationError as error:
        raise NameguessError(f"{path}: {'; '.join(map(_problem, error.errors()))}") from None


def _apply(override: str, values: dict[str, Any]) -> None:
    """The value is TOML, or else plain text. An empty one brings back the default."""
    key, equals, text = override.partition("=")
    *sections, name = key.strip().split(".")
    for section in sections:
        values = values.setdefault(section, {})
        if not isinstance(values, dict):
            raise NameguessError(f"cannot set {key}: {section} is not a section")
    if not equals:
        raise NameguessError(f"{redact(override)!r} is not a setting: write KEY=VALUE, as in lora.rank=16")
    if not text:
        values.pop(name, None)
        return
    try:
        values[name] = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        values[name] = text


def _filled(value: Any, data: object) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, data) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, data) for item in value]
    if not isinstance(value, str):
        return value
    if is_url(value) and redact(value) != value:
        raise NameguessError(
            f"{redact(value)} holds a secret, and settings are stored and shown: "
            "put it in the environment (for a catalog source, name the variable in url_variable)"
        )
    if "{data}" in value and not data:
        raise NameguessError("this profile needs a data folder: add --set data=FOLDER")
    return value.replace("{data}", str(data).rstrip("/"))


def _problem(error: Any) -> str:
    message = _PLAINLY.get(error["type"], error["msg"].removeprefix("Value error, "))
    return ": ".join(filter(None, [".".join(map(str, error["loc"])), message]))
