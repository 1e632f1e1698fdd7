"""Greedy, beam and AutoBeam decoding of whole tables."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nameguess.decoding.batching import run_batched, side_by_side
from nameguess.decoding.confidence import Written, best_guess
from nameguess.decoding.guesses import by_table
from nameguess.decoding.prior import LexiconPrior
from nameguess.decoding.prompt import NAME_LENGTH, SEPARATOR, Window, one_field, table_windows
from nameguess.decoding.search import Beam, LabelSearch, Rule, Search, Settings
from nameguess.decoding.vocabulary import Vocabulary, vocabulary_of
from nameguess.models import prompts
from nameguess.models.interface import LanguageModel, sequence
from nameguess.models.tree import TokenTree
from nameguess.ranking.weights import Scorer
from nameguess.rules.automaton import Automaton
from nameguess.rules.splitting import pieces
from nameguess.rules.tokens import TokenAutomaton
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

_STRAY = " .,:;*`'\""

_Labels = list[tuple[int, list[Written]]]
"""Column positions, each with its labels."""


@dataclass(frozen=True)
class AnyText:
    """The baselines' rule. Its state is whether anything has been written."""

    vocabulary: Vocabulary
    start = False

    def step(self, state: bool, token: int) -> bool | None:
        spellings = self.vocabulary.in_labels
        spelling = spellings[token] if token < len(spellings) else None
        return state or bool(spelling.strip(_STRAY.encode())) if spelling else None

    def accepting(self, state: bool) -> bool:
        return state

    def remaining(self, state: bool) -> int:
        return 0


class Decoder:
    def __init__(
        self,
        model: LanguageModel,
        kind: str = "autobeam",
        values: bool = True,
        settings: Settings | None = None,
        prior: LexiconPrior | None = None,
        calibration: Scorer | None = None,
    ) -> None:
        """`kind` is greedy, beam or autobeam. Without `values`, the model sees no cell."""
        self._model, self._values, self._prior = model, values, prior
        self._constrained = kind == "autobeam"
        self._calibration = calibration if self._constrained else None
        self._settings = settings or (Settings(width=1, top=1) if kind == "greedy" else Settings())
        self._vocabulary = vocabulary_of(model.tokenizer)
        self._separator = self._encode(SEPARATOR)

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        tuned = bool(self._model.prompts)
        proposals = self.propose(tables, (range(len(table.columns)) for table in tables))
        for table, written in zip(tables, proposals, strict=True):
            if self._prior:
                written = {i: self._prior.reorder(table.columns[i].name, labels) for i, labels in written.items()}
            yield [best_guess(name, written[i], tuned, self._calibration) for i, name in enumerate(table.names)]

    def propose(
        self, tables: Iterable[Table], positions: Iterable[Container[int]]
    ) -> Iterator[dict[int, list[Written]]]:
        """For each table, the labels of its columns at `positions`, best first. A column may get none."""
        searches = map(self._searches, tables, positions)
        return map(dict, by_table(searches, lambda stream: run_batched(stream, self._model, self._settings.top)))

    def _searches(self, table: Table, wanted: Container[int]) -> list[Search[_Labels]]:
        if not self._values:
            table = replace(table, columns=tuple(replace(column, values=()) for column in table.columns))
        if self._model.prompts and "table" not in self._model.prompts:
            names = table.names
            return [self._each_alone(window, names, wanted) for window in prompts.scoring_windows(table)]
        return [self._in_turn(window, wanted) for window in table_windows(table, fits=self._fits)]

    def _in_turn(self, window: Window, wanted: Container[int]) -> Search[_Labels]:
        """The table prompt: each column follows the best labels of those before it."""
        labels: _Labels = []
        if not (any(position in wanted for position in window.positions) and self._fits(window)):
            return [(position, []) for position in window.positions if position in wanted]
        tree = TokenTree()
        root = tree.add(self._encode(window.prompt, first=True))[-1]
        for position, name in zip(window.positions, window.names, strict=True):
            finished = yield from self._label(tree, root, name)
            if position in wanted:
                labels.append((position, self._written(tree, root, finished)))
            chosen = sequence(tree, finished[0].node, root) if finished else self._encode(f" {one_field(name)}")
            root = tree.add(chosen[: _limit(name)] + self._separator, root)[-1]
        return labels

    def _each_alone(self, window: prompts.Window, names: Sequence[str], wanted: Container[int]) -> Search[_Labels]:
        """The scoring prompt: the columns share a context, which loses its last names if the model lacks room."""
        questions = {i: self._encode(question) for i, question in window.questions.items() if i in wanted}
        rooms = {i: self._model.context - len(question) - _limit(names[i]) for i, question in questions.items()}
        tree, (*context, line_end) = TokenTree(), self._encode(window.context, first=True)

        def column(i: int) -> Search[tuple[int, list[Written]]]:
            if rooms[i] < 1:
                return i, []
            root = tree.add([*context[: rooms[i] - 1], line_end, *questions[i]])[-1]
            return i, self._written(tree, root, (yield from self._label(tree, root, names[i])))

        return (yield from side_by_side(tree, [column(i) for i in questions]))

    def _label(self, tree: TokenTree, root: int, name: str) -> Search[list[Beam]]:
        if len(name) > NAME_LENGTH or not pieces(name):
            return []
        vocabulary = self._vocabulary
        rule: Rule = TokenAutomaton(Automaton(name), vocabulary.in_labels) if self._constrained else AnyText(vocabulary)
        separators = vocabulary.separators_and_dot if self._constrained else vocabulary.separators
        return (yield from LabelSearch(tree, root, rule, separators, _limit(name)).run(self._settings))

    def _written(self, tree: TokenTree, root: int, finished: list[Beam]) -> list[Written]:
        """Labels that differ only in letter case or in their tokens are one label."""
        spellings: dict[str, str] = {}
        scores: dict[str, list[float]] = defaultdict(list)
        for beam in finished:
            label = clean_label(self._vocabulary.text(sequence(tree, beam.node, root)))
            scores[spellings.setdefault(label.casefold(), label)].append(beam.score)
        pooled = (Written(label, min(float(np.logaddexp.reduce(each)), 0.0)) for label, each in scores.items())
        return sorted(pooled, key=lambda written: -written.logprob)

    def _fits(self, window: Window) -> bool:
        answer = sum(_limit(name) + len(self._separator) for name in window.names)
        return len(self._encode(window.prompt, first=True)) + answer <= self._model.context

    def _encode(self, text: str, first: bool = False) -> list[int]:
        """A cell that spells a special token stays text."""
        text = text.encode(errors="replace").decode()
        return list(self._model.tokenizer.encode(text, add_special_tokens=first, split_special_tokens=True))


def clean_label(text: str) -> str:
    return one_field(text).strip(_STRAY)


def _limit(name: str) -> int:
    """The most tokens in a label. One letter can stand for a Chinese character of three tokens."""
    return 8 + 3 * min(len(name), NAME_LENGTH)
