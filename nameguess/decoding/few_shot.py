"""The paper's few-shot baseline: a chat model is shown examples, and its reply is checked against the rules."""

import logging
import re
from collections.abc import Iterator, Sequence

from nameguess.decoding.guesses import UNANSWERED, as_it_is, by_table
from nameguess.decoding.prompt import Window, completion, table_windows
from nameguess.models.chat import Chat, Messages, Reply
from nameguess.models.server import Unanswered
from nameguess.rules.automaton import stands_for
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

CHECKED = 0.7
"""The confidence of a label that passes the checks: about the paper's exact match for GPT-4o."""

PATIENCE = 3
"""After this many windows in a row without an answer, the run stops."""

_INSTRUCTION = "Expand abbreviated column names. Reply with one line: the full names, in order, separated by |."
_EXAMPLES = [
    (Table.from_rows("", ["JiLu", "JiYin", "SWT"], [["P50402", "EMD", "Human"]]), ["记录", "基因", "生物体"]),
    (Table.from_rows("", ["c_name", "pCd", "dt"]), ["Customer Name", "Product Code", "Date"]),
]
_CORRECTION = (
    "Answer again on one line, with exactly {count} full names separated by |. "
    "Each keeps the letters and digits of its abbreviation, in order. Check these: {names}"
)

_log = logging.getLogger(__name__)


class FewShot:
    def __init__(self, chat: Chat, values: bool = True, first_reply: bool = False) -> None:
        """With `first_reply`, nothing is asked again and labels are taken by position, as a baseline's are."""
        self._chat, self._values, self._first_reply = chat, values, first_reply

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        return by_table((table_windows(table, self._values) for table in tables), self._answer_all)

    def _answer_all(self, stream: Iterator[Window]) -> Iterator[list[Guess]]:
        windows, failures = list(stream), 0
        for window, (guesses, error) in zip(windows, self._chat.map(self._answer, windows), strict=True):
            failures = failures + 1 if error else 0
            if error and failures == min(PATIENCE, len(windows)):
                raise error
            if error:
                _log.warning("%s; %d names come back as they are", error, len(window.names))
            yield guesses

    def _answer(self, window: Window) -> tuple[list[Guess], Unanswered | None]:
        names, messages = window.names, _messages(window)
        try:
            reply = self._ask(messages, names)
        except Unanswered as error:
            return [as_it_is(name) for name in names], error
        guesses = _checked(names, reply)
        if self._first_reply:
            labels = _labels(reply.text) + [""] * len(names)
            return [Guess(label or g.label, g.confidence) for g, label in zip(guesses, labels, strict=False)], None
        if doubtful := [name for name, guess in zip(names, guesses, strict=True) if guess.confidence == UNANSWERED]:
            correction = _CORRECTION.format(count=len(names), names=", ".join(doubtful))
            messages += [{"role": "assistant", "content": reply.text or "?"}, {"role": "user", "content": correction}]
            try:
                again = _checked(names, self._ask(messages, names))
            except Unanswered:
                return guesses, None
            guesses = [max(pair, key=lambda guess: guess.confidence) for pair in zip(guesses, again, strict=True)]
        return guesses, None

    def _ask(self, messages: Messages, names: Sequence[str]) -> Reply:
        return self._chat.ask(messages, temperature=0, max_tokens=min(sum(16 + len(name) for name in names), 1000))


def _messages(window: Window) -> Messages:
    messages = [{"role": "system", "content": _INSTRUCTION}]
    for table, labels in _EXAMPLES:
        messages.append({"role": "user", "content": table_windows(table)[0].prompt})
        messages.append({"role": "assistant", "content": completion(labels).strip()})
    return [*messages, {"role": "user", "content": window.prompt}]


def _labels(text: str) -> list[str]:
    """The labels in a reply, without the question repeated, a line of introduction, quotes or Markdown."""
    answer = re.split(r"\bstands? for\b:?", text.rpartition("</think>")[2])[-1]
    lines = [line for line in answer.splitlines() if line.strip("` ") and not line.rstrip().endswith(":")]
    line = max(lines, key=lambda line: line.count("|"), default="")
    return [label.strip(" \t.*`'\"") for label in line.strip(" .|").split("|")]


def _checked(names: Sequence[str], reply: Reply) -> list[Guess]:
    """A label that breaks the rules is only an alternative. A reply that may be out of line gives nothing."""
    labels = _labels(reply.text)
    if reply.complete and len(labels) == len(names):
        pairs = list(zip(names, labels, strict=True))
        bad = [(name, label) for name, label in pairs if not (label and stands_for(name, label))]
        if not any(label and stands_for(name, label) for name, _ in bad for _, label in bad):
            return [
                as_it_is(name, [label] if label else []) if (name, label) in bad else Guess(label, CHECKED)
                for name, label in pairs
            ]
    return [as_it_is(name) for name in names]
