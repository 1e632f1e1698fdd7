"""Turn abbreviated column names into readable labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nameguess.abbreviation.abbreviator import Abbreviation as Abbreviation
    from nameguess.errors import NameguessError as NameguessError
    from nameguess.evaluation.evaluate import evaluate as evaluate
    from nameguess.expansion.apply import apply as apply
    from nameguess.expansion.asking.questions import Question as Question
    from nameguess.expansion.expand import expand as expand
    from nameguess.expansion.expand import questions as questions
    from nameguess.expansion.explain import explain as explain
    from nameguess.expansion.rename import rename as rename
    from nameguess.formats.sql.changing import undo as undo
    from nameguess.schema.expansion import Expansion as Expansion
    from nameguess.schema.table import Column as Column
    from nameguess.schema.table import Table as Table
    from nameguess.store.abbreviate import abbreviate as abbreviate

# Imported on first use, so that `import nameguess` and `nameguess --help` stay instant.
_HOMES = {
    "Abbreviation": "abbreviation.abbreviator",
    "Column": "schema.table",
    "Expansion": "schema.expansion",
    "NameguessError": "errors",
    "Question": "expansion.asking.questions",
    "Table": "schema.table",
    "abbreviate": "store.abbreviate",
    "apply": "expansion.apply",
    "evaluate": "evaluation.evaluate",
    "expand": "expansion.expand",
    "explain": "expansion.explain",
    "questions": "expansion.expand",
    "rename": "expansion.rename",
    "undo": "formats.sql.changing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nameguess' has no attribute {name!r}")
    return getattr(import_module(f"nameguess.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
