"""A YAML file that is edited in place, so that every byte outside the edits stays as people wrote it.

Loading and dumping would reflow text and move comments. Here libyaml, dbt's own parser, only says where things are.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml
from yaml import CSafeLoader, MappingNode, Node, ScalarNode, SequenceNode
from yaml.composer import Composer

from nameguess.formats.dbt.spelling import Item, block, entries, inline, quoted
from nameguess.formats.readers.text import UnreadableError, decode, naming_errors

_NULL = "tag:yaml.org,2002:null"


class _Loader(Composer, CSafeLoader):
    """Parses as dbt does, tabs included, but builds the tree in Python, where deep nesting cannot crash the process."""

    def __init__(self, text: str) -> None:
        CSafeLoader.__init__(self, text)
        Composer.__init__(self)


def child(node: Node | None, key: str) -> Node | None:
    """A mapping's value for a key, also where `<<` merges it in."""
    pending, seen = [node], set()
    while pending:
        if isinstance(node := pending.pop(), MappingNode) and node not in seen:
            seen.add(node)
            values: dict[str, Node] = {name.value: value for name, value in node.value if isinstance(name, ScalarNode)}
            if key in values:
                return values[key]
            merged = values.get("<<")
            pending += reversed(merged.value) if isinstance(merged, SequenceNode) else [merged]
    return None


def text_of(node: Node | None, key: str) -> str:
    """A value as it is written: `007` and `no` stay text."""
    value = child(node, key)
    return str(value.value) if isinstance(value, ScalarNode) and value.tag != _NULL else ""


def items_of(node: Node | None, key: str) -> list[Node]:
    value = child(node, key)
    return list(value.value) if isinstance(value, SequenceNode) else []


def texts_of(node: Node | None, key: str) -> list[str]:
    return [str(item.value) for item in items_of(node, key)]


class Document:
    def __init__(self, path: Path) -> None:
        """Open a file, which need not exist yet."""
        self.path = path
        with naming_errors(path):
            self._data = data = self._on_disk()
            self._mark = "\ufeff" if data.startswith(b"\xef\xbb\xbf") else ""
            text = decode(data, None)
            self._newline = "\r\n" if "\r\n" in text else "\n"
            self._text = text if not text or text.endswith("\n") else text + self._newline
            if (root := _compose(self._text)) is None or root.tag == _NULL:
                self._text += "version: 2" + self._newline
                root = _compose(self._text)
            if not isinstance(root, MappingNode):
                raise UnreadableError("this is not a dbt YAML file: its top level has no keys")
        self.root: Node = root
        self._edits: dict[tuple[int, str], tuple[int, int, int, str]] = {}

    @property
    def changed(self) -> bool:
        return bool(self._edits)

    def check_unchanged(self) -> None:
        with naming_errors(self.path):
            if self._on_disk() != self._data:
                raise UnreadableError("it was saved during the merge, so no file was changed: run again")

    def is_shared(self, node: Node) -> bool:
        """Whether the node has an anchor, so that what is added to it may show elsewhere too."""
        return self._text[node.start_mark.index] == "&"

    def edited(self) -> str:
        """The text with all edits. Of lines that go to one place, the more deeply nested come first."""
        pieces, done = [self._mark], 0
        for start, _, end, text in sorted(self._edits.values(), key=lambda edit: (edit[0], -edit[1])):
            pieces += [self._text[done:start], text.replace("\n", self._newline)]
            done = max(done, end)
        text = "".join(pieces) + self._text[done:]
        with naming_errors(f"{self.path} cannot be edited safely"):
            _compose(text)
        return text

    def set_text(self, mapping: Any, key: str, text: str) -> None:
        """Replace a key's value, or add the key after `name` or a version's `v`."""
        if old := self._own(mapping, key):
            start = old.start_mark.index
            written = self._text[start : old.end_mark.index].rstrip()
            self._edit(mapping, key, start, quoted(text) if written else f" {quoted(text)}", start + len(written))
        elif mapping.flow_style:
            self._add_inline(mapping, key, f"{key}: {quoted(text)}")
        else:
            name = self._own(mapping, "name") or self._own(mapping, "v")
            start = self._line_end(name.end_mark.index) if name and self._holds(mapping, name) else self._end(mapping)
            self._add_lines(mapping, key, start, self._indent(mapping), [f"{key}: {quoted(text)}"], depth=1)

    def extend(self, mapping: Any, key: str, items: Sequence[Item]) -> bool:
        """Add entries to the list under a key. False if an anchor shares that list with others, which is left alone."""
        old: Any = child(mapping, key)
        indent = self._indent(mapping)
        if self.is_shared(mapping) or (old is not None and (old is not self._own(mapping, key) or self.is_shared(old))):
            return False
        if old is None and mapping.flow_style:
            self._add_inline(mapping, key, f"{key}: {inline(items)}")
        elif old is None:
            self._add_lines(mapping, key, self._end(mapping), indent, block({key: items}))
        elif isinstance(old, SequenceNode) and not old.flow_style:
            self._add_lines(old, key, self._end(old), old.start_mark.column, entries(items), depth=1)
        elif isinstance(old, SequenceNode) and (old.value or mapping.flow_style):
            self._add_inline(old, key, inline(items)[1:-1])
        elif mapping.flow_style or not (old.tag == _NULL or isinstance(old, SequenceNode)):
            return False
        else:
            start, end = old.start_mark.index, old.end_mark.index
            self._edit(mapping, key, start - (self._text[start - 1] == " "), "", end)
            self._add_lines(old, key, self._line_end(end), indent + 2, entries(items))
        return True

    def _on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _edit(self, node: Node, key: str, start: int, text: str, end: int = 0, depth: int = 1 << 30) -> None:
        self._edits.setdefault((id(node), key), (start, depth, max(start, end), text))  # an alias is edited once

    def _add_lines(self, node: Node, key: str, start: int, indent: int, lines: Iterable[str], depth: int = 0) -> None:
        self._edit(node, key, start, "".join(f"{' ' * indent}{line}\n" for line in lines), depth=indent + depth)

    def _add_inline(self, node: Any, key: str, text: str) -> None:
        """Add to `[...]` or `{...}`, right after its last entry."""
        last = node.value and (node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])
        start = last.end_mark.index if last and self._holds(node, last) else node.end_mark.index - 1
        self._edit(node, key, start, f", {text}" if last else text)

    @staticmethod
    def _own(mapping: Any, key: str) -> Any:
        return next((value for name, value in reversed(mapping.value) if name.value == key), None)

    @staticmethod
    def _holds(outer: Any, inner: Any) -> bool:
        """False for an alias, whose node lies where its anchor is."""
        return bool(inner.start_mark.index >= outer.start_mark.index)

    @staticmethod
    def _indent(mapping: Any) -> int:
        return int(mapping.value[0][0].start_mark.column) if mapping.value else 0

    def _line_end(self, index: int) -> int:
        return self._text.index("\n", index - 1) + 1

    def _end(self, node: Any) -> int:
        """Where a block's last line ends. Comments and blank lines after it belong to what follows."""
        last = node
        while not isinstance(last, ScalarNode) and not last.flow_style:
            inner = last.value[-1][1] if isinstance(last, MappingNode) else last.value[-1]
            if inner is last or not self._holds(last, inner):
                break
            last = inner
        is_leaf = isinstance(last, ScalarNode) or last.flow_style
        least = self._line_end(last.end_mark.index if is_leaf else last.start_mark.index + 1)
        end = self._text.rfind("\n", 0, node.end_mark.index) + 1
        while end > least:
            start = self._text.rfind("\n", 0, end - 1) + 1
            if self._text[start:end].strip()[:1] not in ("", "#"):
                break
            end = start
        return max(end, least)


def _compose(text: str) -> Node | None:
    try:
        root: Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UnreadableError(f"line {line} is not valid YAML ({error.problem})") from error
    except RecursionError:
        raise UnreadableError("the YAML is nested too deeply") from None
    except yaml.YAMLError as error:
        raise UnreadableError("this is not valid YAML") from error
    return root
