"""Read settings from a TOML file and `KEY=VALUE` changes, refusing any that are wrong.

Each refusal names the setting, where it was given and the mend, in words that fit a shell and the UI's form alike.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from nameguess.errors import NameguessError, first_line
from nameguess.formats.sql.urls import redact
from nameguess.jobs.settings import Settings, without_secrets

Kind = TypeVar("Kind", bound=Settings)

_PLAINLY = {
    "tuple_type": 'write a list, as in ["one", "two"] (in a shell, put the whole setting in single quotes)',
    "string_type": "write text, in double quotes",
    "missing": "it is needed: add it",
}


def load_settings(kind: type[Kind], path: Path, changes: Sequence[str] = ()) -> Kind:
    """In any text, `{data}` stands for the setting `data`."""
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise NameguessError(f"{redact(str(path))}: cannot read it as TOML: {first_line(error)}") from None
    changed = [_apply(change, values) for change in changes if change.strip()]
    try:
        return kind.model_validate(_filled(values, values.get("data")))
    except ValidationError as error:
        raise NameguessError("; ".join(_problem(each, kind, path, changed) for each in error.errors())) from None


@contextmanager
def naming_files(settings: Settings) -> Iterator[None]:
    """An error about a file also names the setting that leads to it."""
    try:
        yield
    except NameguessError as error:
        message, data = str(error).removeprefix("file://"), getattr(settings, "data", None)
        for key, value in _texts(settings.model_dump()):
            whole = Path(value).absolute()
            if key != "data" and message.startswith((f"{value}:", f"{whole}/", f"{whole}:")):
                also = "data or " if data and Path(value).is_relative_to(data) else ""
                error.args = (f"{error} (mend it, or change the setting {also}{key})",)
                break
        raise


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, str) and value:
        yield key, value


def _apply(change: str, values: dict[str, Any]) -> str:
    """The value is TOML, or else plain text. An empty one brings back the default. Returns the key."""
    bare = re.sub(r"^'(.*)'$", r"\1", re.sub(r"^--set[= ]\s*", "", change.strip()))  # as pasted into the form
    key, equals, text = map(str.strip, bare.partition("="))
    if not equals or not re.fullmatch(r"[\w.+ -]+", key):
        raise NameguessError(f"{without_secrets(change)!r} is not a setting: write KEY=VALUE, as in lora.rank=16")
    *sections, name = key.split(".")
    for section in sections:
        values = values.setdefault(section, {})
        if not isinstance(values, dict):
            raise NameguessError(f"cannot set {key}: {section} is not a section")
    try:
        values[name] = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        values[name] = text
    if not text:
        del values[name]
    return key


def _filled(value: Any, data: object, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _filled(item, data, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, data, key) for item in value]
    if not isinstance(value, str):
        return value
    if redact(value) != value:
        raise NameguessError(
            f"{key}: {redact(value)} holds a secret, and settings are stored and shown: "
            "put it in the environment (for a catalog source, name the variable in url_variable)"
        )
    if "{data}" in value and not data:
        raise NameguessError("this profile needs a data folder: add the setting data=FOLDER")
    return value.replace("{data}", str(data).rstrip("/"))


def _problem(error: Any, kind: type[Settings], path: Path, changed: list[str]) -> str:
    key = ".".join(str(step) for step in error["loc"] if not re.search(r"^[A-Z]|\[", str(step)))  # a union's members
    message = _PLAINLY.get(error["type"], error["msg"].removeprefix("Value error, "))
    if not key:  # a rule about several settings, which names them itself
        return str(message)
    given = next((each for each in changed if f"{each}.".startswith(f"{key}.") or key.startswith(f"{each}.")), None)
    if error["type"] == "extra_forbidden":
        key, known = max(key, given or "", key=len), list(_keys(kind))
        close = get_close_matches(re.sub(r"\.\d+", "", key), known, 1) or [k for k in known if k.endswith(f".{key}")]
        others = ", ".join(each for each in known if "." not in each)
        message = f"no such setting: {f'did you mean {close[0]}?' if close else f'there are {others}'}"
        if without_secrets(f"{key}=x") != f"{key}=x":
            message = "no such setting: passwords and keys belong in the environment"
    return f"{key}: {message} (in {'the settings of this run' if given else path})"


def _keys(kind: Any, prefix: str = "") -> Iterator[str]:
    for inner in get_args(kind):
        yield from _keys(inner, prefix)
    if isinstance(kind, type) and issubclass(kind, Settings):
        for name, field in kind.model_fields.items():
            yield prefix + name
            yield from _keys(field.annotation, f"{prefix}{name}.")
