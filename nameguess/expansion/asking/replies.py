"""Read a model's reply as it comes, and decide how much each of its labels is worth."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from nameguess.english.labels import polish
from nameguess.expansion.asking import exam
from nameguess.expansion.asking.prompts import Asked
from nameguess.expansion.glossary import name_key
from nameguess.formats.glossary import MODEL, Entry
from nameguess.rules.automaton import stands_for

CERTAINTY = {"sure": 0.92, "unsure": 0.65, "guess": 0.35}
"""The chance that a good model is right, by what it says of itself."""
UNRULY = 0.85
"""What a label is worth that lacks its name's letters. It may still be right, as Customer Number is for `kunnr`."""
LONGEST_WORDS, LONGEST = 16, 120

_LINE = re.compile(r"[\s>*_`|\-•\"'#\[({]*(?:Q|No\.? ?)?(\d{1,7})(?![\w]|[.,]\d)(.*)|\s*(\d{1,7})([\u4e00-\u9fff].*)")
_PAIR = re.compile(r'"(\d{1,7})"\s*:\s*("(?:[^"\\]|\\.)*")|("\d{1,7}\W(?:[^"\\]|\\.)*")(?=\s*[,\]])')
_MARKUP = " \t*`\"'“”|"
_BETWEEN = r"\s*(?:[:：=|\t→—–]|->|=>| - )[\s>]*"
_REMARK = re.compile(r"\s+(?:[—–]|--|//|#)\s.*|\s*\|.*")
_DOUBT = re.compile(
    r"\s*[(（]?([?？]+)[)）]?(?:\s*[(（].*)?$|\s*\((?:unsure|uncertain|not sure|guess|likely|probably)\b.*"
)


class Said(NamedTuple):
    label: str
    """Empty for a short form that has no one meaning."""
    confidence: float


class Reading(NamedTuple):
    said: dict[int, Said]
    """By number, without the exam."""
    grade: float
    """Under `exam.PASS`, nothing is `said`."""


def numbered_lines(text: str) -> dict[int, str]:
    """From plain lines, a Markdown list or table, or JSON, even if cut off. A later line corrects an earlier one."""
    text = re.sub(r"(?s)<think>.*?</think>|<schema>\n.*?\n</schema>", "", text.replace("\r\n", "\n"))
    text = re.sub(r"like this:\n901 .*\n902 .*", "", text)  # a copy of the whole chat holds the prompt too
    lines = [_LINE.match(line) for line in _without_json(text)]
    return {int(line[1] or line[3]): (line[2] or line[4] or "") for line in lines if line}


def _without_json(text: str) -> Iterator[str]:
    for line in text.splitlines():
        pairs = _PAIR.findall(line) if line.lstrip().startswith(("{", "[", '"')) else []
        for number, label, whole in pairs:
            with suppress(ValueError):
                yield f"{number} {json.loads(label or whole)}"
        if not pairs:
            yield line


def read_reply(lines: Mapping[int, str], asked: Mapping[int, Asked], test: str) -> Reading:
    found = {
        number: said for number in asked if number in lines and (said := _said(lines[number], asked[number].subject))
    }
    grade = exam.grade(test, {asked[n].subject: said.label for n, said in found.items() if asked[n].is_exam})
    if grade < exam.PASS:
        return Reading({}, grade)
    own = {n: said for n, said in found.items() if not asked[n].is_exam}
    unruly = {n: label for n, (label, _) in own.items() if label and not stands_for(asked[n].subject, label)}
    repeats = Counter(unruly.values())

    def is_garbled(number: int) -> bool:
        """It answers a neighbour's question, or it is said of everything."""
        label, near = (
            unruly[number],
            (n for n in (number - 1, number + 1) if n in asked and (n in unruly or n not in own)),
        )
        return repeats[label] > 3 or any(
            len(asked[n].subject) > 2 and stands_for(asked[n].subject, label) for n in near
        )

    worth = {
        number: Said(label, round(confidence * grade**3 * (UNRULY if number in unruly else 1), 2))
        for number, (label, confidence) in own.items()
        if not (number in unruly and is_garbled(number))
    }
    return Reading(worth, grade)


def entries_of(asked: Asked, said: Said, model: str) -> list[Entry]:
    by = MODEL + model.removeprefix(MODEL)
    return [Entry(asked.subject, said.label, t, by=by, confidence=said.confidence) for t in asked.only_in if said.label]


def as_label(text: str) -> str:
    """In our letter case. Empty if it is no label, but a sentence, a link or markup."""
    label = " ".join(text.split())
    if len(label) > LONGEST or len(label.split()) > LONGEST_WORDS or not label.isprintable():
        return ""
    if re.search(r"://|[{}]|<\w+.*>|^(I|Sorry|Unknown|Unclear|N/A)\b(?! ?[A-Z/])", label) or not name_key(label):
        return ""
    return polish(label.lower() if label.isupper() and " " in label and len(label) > 8 else label)


def _said(line: str, subject: str) -> Said | None:
    text = re.sub(r"^[*_`\"']*[.)\]:：、,=]?[*_`]*\s*(?:[-—–→]\s+(?=\S))?", "", line).strip(_MARKUP).replace("\\_", "_")
    text = re.sub(rf"(?i)^{re.escape(subject)}[*`\"']*{_BETWEEN}(?=\S)", "", text).strip(_MARKUP)
    if "_" in subject:
        text = re.sub(rf"(?i)^{re.escape(subject)}[*`\"']*\s+", "", text)
    if text in ("-", "—", "–"):
        return Said("", 0.0)
    text = _REMARK.sub("", text).rstrip(_MARKUP + ",.。")
    doubt = _DOUBT.search(text)
    certainty = "sure" if not doubt else "guess" if len(doubt[1] or "") > 1 else "unsure"
    label = as_label(_DOUBT.sub("", text).strip(_MARKUP))
    return Said(label, CERTAINTY[certainty]) if label else None
