"""Beam search for one label. It is plain Python: a search yields queries, and whoever runs it sends the answers."""

import heapq
import math
from collections.abc import Container, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeVar

from nameguess.models.interface import Choices, Query
from nameguess.models.tree import TokenTree

Found = TypeVar("Found")
Search = Generator[Query, list[Choices], Found]


class Rule(Protocol):
    start: Any

    def step(self, state: Any, token: int) -> Any:
        """The next state, or None if the token is not allowed."""

    def accepting(self, state: Any) -> bool: ...

    def remaining(self, state: Any) -> int:
        """How many of the name's letters are still to be accounted for."""


@dataclass(frozen=True)
class Settings:
    width: int = 10
    top: int = 50
    """How many of the likeliest tokens are tried after each beam."""
    letter_cost: float = 1.5
    """A beam's outlook is its log-probability, less this for each letter that it has yet to account for."""
    margin: float = 2.5
    """A beam is dropped when its outlook is this far below the best live beam's, or below a finished label's."""
    hopeless: float = -30.0
    """No beam goes below this log-probability."""


class Beam(NamedTuple):
    score: float
    node: int
    state: Any = None


class LabelSearch:
    def __init__(self, tree: TokenTree, root: int, rule: Rule, separators: Container[int], limit: int) -> None:
        """For a label of at most `limit` tokens that continues the node `root`."""
        self._tree, self._root, self._rule, self._separators, self._limit = tree, root, rule, separators, limit
        self._choices: dict[int, Choices] = {}

    def run(self, settings: Settings) -> Search[list[Beam]]:
        """The finished labels, best first. If the margin left none, it looks again without one."""
        finished = yield from self._search(settings)
        return finished or (yield from self._search(replace(settings, margin=math.inf)))

    def _search(self, settings: Settings) -> Search[list[Beam]]:
        beams, finished = [Beam(0.0, self._root, self._rule.start)], list[Beam]()
        for length in range(self._limit + 1):
            if unknown := [beam.node for beam in beams if beam.node not in self._choices]:
                self._choices.update(zip(unknown, (yield Query(self._tree, unknown)), strict=True))
            finished += self._finish(beams)
            floor = max((beam.score for beam in finished), default=-math.inf)
            if length == self._limit or not (beams := self._extend(beams, settings, floor)):
                break
        return sorted(finished, reverse=True)

    def _finish(self, beams: list[Beam]) -> Iterator[Beam]:
        """A label ends at a separator written from an accepting state. Separators pool their probability."""
        for score, node, state in beams:
            if self._rule.accepting(state):
                ending = sum(math.exp(logprob) for token, logprob in self._choices[node] if token in self._separators)
                if ending:
                    yield Beam(score + math.log(ending), node)

    def _extend(self, beams: list[Beam], settings: Settings, floor: float) -> list[Beam]:
        """Tries tokens best first, so the rule never sees those that could not have made the cut."""
        extended: list[tuple[float, float, int, int, Any]] = []
        for cost, node, token, state in heapq.merge(*map(self._candidates, beams)):
            if -cost < max(floor, settings.hopeless):
                break
            if token in self._separators and self._rule.accepting(state):
                continue
            if (reached := self._rule.step(state, token)) is not None:
                outlook = -cost - settings.letter_cost * self._rule.remaining(reached)
                extended.append((outlook, -cost, node, token, reached))
                floor = max(floor, outlook - settings.margin)
        return [
            Beam(score, self._tree.add([token], node)[0], state)
            for outlook, score, node, token, state in heapq.nlargest(settings.width, extended)
            if outlook >= floor
        ]

    def _candidates(self, beam: Beam) -> Iterator[tuple[float, int, int, Any]]:
        return ((-beam.score - logprob, beam.node, token, beam.state) for token, logprob in self._choices[beam.node])
