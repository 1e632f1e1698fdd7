"""Show which letters of a name became which words of its label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from os import PathLike
from typing import NamedTuple

from nameguess.errors import NameguessError
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import Glossary, expand_tables, glossary_entries
from nameguess.lexicon.alignment import Aligner, Link
from nameguess.lexicon.chinese.script import has_chinese
from nameguess.lexicon.lexicon import load_lexicon
from nameguess.models.folder import ModelFolder
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence
from nameguess.schema.expansion import Expansion
from nameguess.schema.table import Column, Table


class Step(NamedTuple):
    letters: str
    words: str
    rule: str
    """How the two are related: `as written`, `shortened`, `PinYin`, `convention`, `left out` or `dropped`."""


@dataclass(frozen=True, slots=True)
class Explanation:
    expansion: Expansion
    steps: list[Step]
    runners_up: dict[str, list[Step]]


def explain(
    name: str,
    *,
    table: str = "",
    beside: Sequence[str] = (),
    values: Sequence[str] = (),
    glossary: Glossary = None,
    engine: str = "",
    model: str | PathLike[str] | None = None,
    decoder: str | None = None,
    url: str | None = None,
    send_values: bool = False,
    language: str = "auto",
) -> Explanation:
    """Expand one name, in the context of its table's name, the names `beside` it and its sample `values`."""
    if not name.strip():
        raise NameguessError("there is no name to explain")
    options = EngineOptions(engine, None if model is None else str(model), decoder, url, send_values, language)
    columns = (Column(name, tuple(values)), *(Column(other, ("",) * len(values)) for other in beside))
    expansion = expand_tables([Table(table, columns)], options, glossary_entries(glossary))[0].columns[0]
    folder = ModelFolder.open(options.model)
    runners_up = {label: _steps(name, label, folder) for label in expansion.alternatives}
    return Explanation(expansion, _steps(name, expansion.label, folder), runners_up)


def _steps(name: str, label: str, folder: ModelFolder) -> list[Step]:
    if has_chinese(label) and name.isascii():
        return [Step(short, full, _rule(short, full, "PinYin")) for short, full in _pinyin_links(name, label, folder)]
    links = Aligner(load_lexicon(folder.part("lexicon")).shortening).align(words(name), words(label))
    merged = _merge_unmatched(links or [(name, label)])
    return [Step(short, full, _rule(short, full, "shortened")) for short, full in merged]


def _pinyin_links(name: str, label: str, folder: ModelFolder) -> list[Link]:
    from nameguess.lexicon.chinese.alignment import ChineseAligner
    from nameguess.lexicon.chinese.lexicon import load_chinese_lexicon

    lexicon = load_chinese_lexicon(folder.part("chinese"))
    links = ChineseAligner(lexicon).align("".join(words(name)), lexicon.segment(label.lower()))
    return [(short, "".join(full)) for short, full in links]


def _merge_unmatched(links: Sequence[Link]) -> Iterator[Link]:
    """Letters without words, beside words without letters, stand for them by some convention."""
    for matched, group in groupby(links, all):
        if matched:
            yield from group
        else:
            shorts, fulls = zip(*group, strict=True)
            yield "".join(shorts), " ".join(filter(None, fulls))


def _rule(short: str, full: str, usual: str) -> str:
    if not short or not full:
        return "dropped" if short else "left out"
    if short == full:
        return "as written"
    return usual if usual == "PinYin" or is_subsequence(short, full) else "convention"
