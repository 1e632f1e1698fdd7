"""Training texts, and how they become trees of tokens with a loss on the answers alone."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from nameguess.decoding.prompt import completion, table_windows
from nameguess.evaluation.labelled import LabelledTable
from nameguess.models.prompts import answer, scoring_windows
from nameguess.models.tree import TokenTree

_KEYS = ("input_ids", "parents", "sources", "targets", "answers")
MOST_ANSWERS = 8
"""To one question: the right one and its rivals."""


class Example(NamedTuple):
    context: str
    branches: Sequence[tuple[str, ...]]
    """Questions, each with its answer and then any wrong ones. Each continues the context and sees no other."""


class Tokenised(NamedTuple):
    context: list[int]
    branches: list[list[list[int]]]

    @property
    def depth(self) -> int:
        return len(self.context) + max(len(question) + max(map(len, replies)) for question, *replies in self.branches)


def table_examples(labelled: LabelledTable, prompts: Collection[str]) -> Iterator[Example]:
    labels, rivals = labelled.labels, labelled.rivals or [()] * len(labelled.labels)
    if "scoring" in prompts:
        for window in scoring_windows(labelled.table):
            asked = ((q, [label, *rivals[i]]) for i, q in window.questions.items() if (label := labels[i]))
            if branches := [(question, *map(answer, texts[:MOST_ANSWERS])) for question, texts in asked]:
                yield Example(window.context, branches)
    if "table" in prompts:
        # This prompt has an answer for every column that it shows, so it shows only the labelled ones.
        columns = tuple(column for column, label in zip(labelled.table.columns, labels, strict=True) if label)
        known = [label for label in labels if label]
        for part in table_windows(replace(labelled.table, columns=columns)):
            yield Example(part.prompt, [("", completion(known[i] for i in part.positions))])


def tokenise(example: Example, tokenizer: Any) -> Tokenised:
    texts = [text for branch in example.branches for text in branch]
    tokens = iter(tokenizer(texts, add_special_tokens=False)["input_ids"])
    return Tokenised(tokenizer(example.context)["input_ids"], [[next(tokens) for _ in b] for b in example.branches])


@dataclass
class Pack:
    """One forward pass: after the tree's node `sources[i]`, the model should write `targets[i]`."""

    tree: TokenTree = field(default_factory=TokenTree)
    sources: list[int] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)
    """For each target: its question's number times `MOST_ANSWERS`, plus its answer's, which is 0 for the right one."""

    def add(self, example: Tokenised) -> None:
        context = self.tree.add(example.context)
        for question, *replies in example.branches:
            first = (self.answers[-1] // MOST_ANSWERS + 1) * MOST_ANSWERS if self.answers else 0
            for number, reply in enumerate(replies, first):
                # Nothing follows an answer's last token, so it need not be in the tree.
                nodes = context[-1:] + self.tree.add(question + reply[:-1], context[-1])
                self.sources += nodes[-len(reply) :]
                self.targets += reply
                self.answers += [number] * len(reply)

    def to_record(self) -> dict[str, Any]:
        lists = self.tree.tokens, self.tree.parents, self.sources, self.targets, self.answers
        return {key: np.array(values, np.int32) for key, values in zip(_KEYS, lists, strict=True)}

    @classmethod
    def from_record(cls, record: dict[str, list[int]]) -> "Pack":
        tokens, parents, sources, targets, answers = (record[key] for key in _KEYS)
        tree = TokenTree()
        for token, parent in zip(tokens, parents, strict=True):
            tree.add([token], parent)
        return cls(tree, sources, targets, answers)


def pack(examples: Iterable[Tokenised], size: int) -> Iterator[Pack]:
    """Join neighbours up to `size` tokens. An example that is larger is a pack of its own, whole."""
    current = Pack()
    for example in examples:
        most = len(example.context) + sum(len(part) for branch in example.branches for part in branch)
        if current.targets and len(current.tree) + most > size:
            yield current
            current = Pack()
        current.add(example)
    if current.targets:
        yield current
