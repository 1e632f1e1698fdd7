"""A digest of the library code that a function can reach, so that an edit or an upgrade redoes just what it affects.

It follows names from one top-level definition to the next, through imports. A class counts whole, and so do the
statements of a module that define nothing. Comments, docstrings, type annotations and layout do not count.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from nameguess.jobs.settings import digest

_PACKAGE = Path(__file__).parents[1]
_PLUMBING = ("nameguess.jobs", "nameguess.store", "nameguess.errors", "nameguess.progress", "nameguess.files")
"""These move results about, and do not shape them."""

# Read now, since a file that is edited during a run is not the code that the run has loaded.
_SOURCES = {
    ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path.read_bytes()
    for path in _PACKAGE.rglob("*.py")
}

_Name = tuple[str, str]
"""A module, and a name at its top level."""


def code_digest(*functions: Callable[..., Any]) -> str:
    """A nested function or a method counts as the whole definition that holds it."""
    plain = (function.func if isinstance(function, partial) else function for function in functions)
    pending = [(function.__module__, function.__qualname__.partition(".")[0]) for function in plain]
    texts: dict[_Name, str] = {}
    while pending:
        module, _ = name = pending.pop()
        if name not in texts and module in _SOURCES and not module.startswith(_PLUMBING):
            texts[name], used = _definition(*name)
            pending += used
    return digest(sorted(filter(None, texts.values())))


@cache
def _definition(module: str, name: str) -> tuple[str, set[_Name]]:
    """Its code, and the names that it uses."""
    if (inner := f"{module}.{name}") in _SOURCES:  # a module that is imported whole
        return "", {(inner, each) for each in _top_level(inner)}
    defined, used, texts = _top_level(module), {(module, "")}, []
    for statement in defined.get(name, ()):
        for node in ast.walk(statement):
            if isinstance(node, ast.ImportFrom) and node.module:
                used |= {(node.module, alias.name) for alias in node.names}
            elif isinstance(node, ast.Import):
                used |= {alias.name.rpartition(".")[::2] for alias in node.names}
            elif isinstance(node, ast.Name) and node.id in defined:
                used.add((module, node.id))
        texts.append(ast.unparse(statement))
    return "\n".join(texts), used


@cache
def _top_level(module: str) -> dict[str, list[ast.stmt]]:
    """The statements that bind each name. Those that bind none are under the empty name."""
    defined = defaultdict(list)
    for statement in _statements(_Bare().visit(ast.parse(_SOURCES[module])).body):
        match statement:
            case ast.Import() | ast.ImportFrom():
                name = (statement.names[0].asname or statement.names[0].name).partition(".")[0]
            case ast.FunctionDef() | ast.ClassDef():
                name = statement.name
            case ast.Assign(targets=[ast.Name() as target]) | ast.AnnAssign(target=ast.Name() as target):
                name = target.id
            case _:
                name = ""
        defined[name].append(statement)
    return dict(defined)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """An import of several names is taken apart. What only a type checker runs is left out."""
    for statement in body:
        if isinstance(statement, ast.ImportFrom):
            yield from (ast.ImportFrom(statement.module, [alias], 0) for alias in statement.names)
        elif not (isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING"):
            yield statement


class _Bare(ast.NodeTransformer):
    """Drops docstrings and the annotations of functions. Those of fields stay, since pydantic acts on them."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)
