"""Greedy, beam and AutoBeam decoding of whole tables."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nameguess.decoding.batching import run_batched
from nameguess.decoding.guesses import as_it_is, by_table
from nameguess.decoding.prompt import NAME_LENGTH, SEPARATOR, Window, one_field, table_windows
from nameguess.decoding.search import LabelSearch, Rule, Search, Settings
from nameguess.decoding.vocabulary import Vocabulary, vocabulary_of
from nameguess.models.interface import LanguageModel, sequence
from nameguess.models.tree import TokenTree
from nameguess.rules.automaton import Automaton
from nameguess.rules.splitting import pieces
from nameguess.rules.tokens import TokenAutomaton
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

UNTUNED = 0.2
"""What the probabilities of a model without an adapter are worth: it copies the name, and is sure of its copy."""

_STRAY = " .,:;*`'\""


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


class Decoder:
    def __init__(
        self, model: LanguageModel, kind: str = "autobeam", values: bool = True, settings: Settings | None = None
    ) -> None:
        """`kind` is greedy, beam or autobeam. Without `values`, the model sees no cell."""
        self._model, self._values = model, values
        self._constrained = kind == "autobeam"
        self._settings = settings or (Settings(width=1, top=1) if kind == "greedy" else Settings())
        self._vocabulary = vocabulary_of(model.tokenizer)
        self._separator = self._encode(SEPARATOR)

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        return by_table(
            tables,
            lambda table: table_windows(table, self._values, self._fits),
            lambda windows: run_batched(map(self._decode, windows), self._model, self._settings.top),
        )

    def _decode(self, window: Window) -> Search[list[Guess]]:
        """Column by column, each after the best labels of those before it. All of it is one tree."""
        if not self._fits(window):
            return [as_it_is(name) for name in window.names]
        tree, guesses = TokenTree(), []
        root = tree.add(self._encode(window.prompt, first=True))[-1]
        for number, name in enumerate(window.names, 1):
            finished = []
            if len(name) <= NAME_LENGTH and pieces(name):
                last = self._constrained and number == len(window.names)
                separators = self._vocabulary.last_separators if last else self._vocabulary.separators
                search = LabelSearch(tree, root, self._rule(name), separators, _limit(name))
                finished = yield from search.run(self._settings)
            written = [sequence(tree, beam.node, root) for beam in finished]
            labels = [(self._vocabulary.text(path), beam.score) for path, beam in zip(written, finished, strict=True)]
            guesses.append(_best(labels, 1.0 if self._model.tuned else UNTUNED) if labels else as_it_is(name))
            chosen = written[0] if written else self._encode(f" {one_field(name)}")[: _limit(name)]
            root = tree.add(chosen + self._separator, root)[-1]
        return guesses

    def _rule(self, name: str) -> Rule:
        if self._constrained:
            return TokenAutomaton(Automaton(name), self._vocabulary.in_labels)
        return AnyText(self._vocabulary)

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


def _best(labels: list[tuple[str, float]], trust: float) -> Guess:
    """The confidence is the probability that the model gives the label, in any spelling that the search met."""
    spellings: dict[str, str] = {}
    probabilities: dict[str, float] = defaultdict(float)
    for text, score in labels:
        label = clean_label(text)
        probabilities[spellings.setdefault(label.casefold(), label)] += math.exp(score)
    best, *others = probabilities
    return Guess(best, trust * min(probabilities[best], 1.0), tuple(others[:4]))
