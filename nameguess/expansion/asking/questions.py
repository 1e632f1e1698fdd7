"""A question about a short form or a whole name, with all that whoever answers it should see."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from nameguess.english.labels import polish
from nameguess.expansion.glossary import name_key
from nameguess.expansion.learning.lessons import by_piece
from nameguess.formats.glossary import Entry
from nameguess.formats.sheet import SheetRow
from nameguess.pinyin.script import has_chinese
from nameguess.schema.expansion import Expansion, Part
from nameguess.schema.table import Table

SHEET_QUESTIONS = 500
EXAMPLES, GUESSES, VALUES = 5, 5, 3
VOTERS = 50
"""So many columns' labels decide a question's guesses."""


@dataclass(frozen=True, slots=True)
class Example:
    table: str
    column: str
    label: str
    """Our guess for the whole name."""
    type: str
    comment: str
    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Question:
    subject: str
    """What an answer gives the label of: the `column` of its glossary entry."""
    kind: Literal["short form", "name"]
    columns: int
    """How many doubtful columns the answer is about."""
    guesses: tuple[str, ...]
    """Best first."""
    examples: tuple[Example, ...]


class Doubtful(NamedTuple):
    """A column that a question is about."""

    table: Table
    expansion: Expansion
    parts: tuple[Part, ...]


def question_about(key: str, by_name: Sequence[Sequence[Doubtful]], count: int) -> Question:
    """`by_name` holds the columns of the commonest names that the question is about, and `count` counts all."""
    columns = [column for same in by_name for column in same]
    is_name = len(by_name) == 1 and name_key(columns[0].expansion.column) == key
    firsts = [same[0] for same in by_name]
    shown = (columns if is_name else firsts)[:EXAMPLES]
    guesses = _labels(columns[:VOTERS]) if is_name else _meanings(key, firsts)
    subject = shown[0].expansion.column if is_name else key
    kind: Literal["short form", "name"] = "name" if is_name else "short form"
    return Question(subject, kind, count, tuple(guesses[:GUESSES]), tuple(map(_example, shown)))


def _example(doubtful: Doubtful) -> Example:
    table, e, _ = doubtful
    column = table.columns[e.position]
    return Example(
        table.full_name,
        e.column,
        e.label,
        column.type,
        e.description or column.comment,
        column.distinct_values[:VALUES],
    )


def _labels(columns: Iterable[Doubtful]) -> list[str]:
    votes: Counter[str] = Counter()
    for _, e, _ in columns:
        for rank, label in enumerate([e.label, *e.alternatives]):
            votes[label] += 100 >> rank * (label != e.column or not e.alternatives)
    return [label for label, _ in votes.most_common() if label]


def _meanings(piece: str, columns: Iterable[Doubtful]) -> list[str]:
    """What our labels make of the piece, and then what their alternatives have in its place."""
    votes: Counter[str] = Counter()
    for _, e, parts in columns:
        for part in by_piece(name_key(e.column).split(), parts):
            if part.letters != piece:
                continue
            glue = "" if has_chinese(e.label) else " "
            own = part.words.replace(" ", glue)
            votes[own] += 100
            start, found, end = e.label.lower().partition(own or "\0")
            for rank, other in enumerate(map(str.lower, e.alternatives), 1):
                if found and other.startswith(start) and other.endswith(end):
                    phrase = other[len(start) : len(other) - len(end)].strip()
                    votes["" if piece in phrase.split() else phrase] += 100 >> rank
    return [phrase.upper() if phrase == piece else polish(phrase) for phrase, _ in votes.most_common() if phrase]


def as_rows(questions: Iterable[Question], answers: Iterable[Entry]) -> list[SheetRow]:
    """For a review workbook, which holds no cell values. An earlier workbook's `answers` follow the open questions."""
    rows: list[SheetRow] = [
        (q.subject, None, q.columns, " | ".join(q.guesses), ", ".join(f"{e.table}.{e.column}" for e in q.examples))
        for q in questions
    ]
    carried = dict.fromkeys((".".join(filter(None, [e.table, e.column])), e.label or e.description) for e in answers)
    return [*rows, *((subject, text, None, None, None, text) for subject, text in carried)]
