"""Run many searches at once, so that each call of the model serves them all."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Generic

from nameguess.decoding.search import Found, Search
from nameguess.models.interface import LanguageModel, Query
from nameguess.models.tree import TokenTree

BEAMS_PER_TREE = 4
"""A batch is also full once it asks about this many nodes for each tree that it could hold."""


class _Batch(Generic[Found]):
    """Numbered searches, each either waiting for an answer or done."""

    def __init__(self) -> None:
        self.running: dict[int, tuple[Search[Found], Query]] = {}
        self.results: dict[int, Found] = {}

    @property
    def queries(self) -> list[Query]:
        return [query for _, query in self.running.values()]

    def advance(self, number: int, search: Search[Found], answer: Any = None) -> None:
        try:
            self.running[number] = search, search.send(answer)
        except StopIteration as stop:
            self.running.pop(number, None)
            self.results[number] = stop.value

    def answer(self, answers: Iterable[Any]) -> None:
        for (number, (search, _)), answer in zip(list(self.running.items()), answers, strict=True):
            self.advance(number, search, answer)

    def has_room(self, size: int) -> bool:
        return len(self.running) < size and sum(len(query.nodes) for query in self.queries) < size * BEAMS_PER_TREE


def run_batched(searches: Iterable[Search[Found]], model: LanguageModel, top: int) -> Iterator[Found]:
    """Each search's result, in order. As soon as one ends, the next takes its place in the batch."""
    waiting, batch, delivered = enumerate(searches), _Batch[Found](), 0
    while True:
        while batch.has_room(model.batch_size) and (newcomer := next(waiting, None)):
            batch.advance(*newcomer)
        while delivered in batch.results:
            yield batch.results.pop(delivered)
            delivered += 1
        if not batch.running:
            return
        batch.answer(model.next_tokens(batch.queries, top))


def side_by_side(tree: TokenTree, searches: Sequence[Search[Found]]) -> Search[list[Found]]:
    """Several searches of one tree as a single search."""
    batch = _Batch[Found]()
    for number, search in enumerate(searches):
        batch.advance(number, search)
    while queries := batch.queries:
        choices = iter((yield Query(tree, [node for query in queries for node in query.nodes])))
        batch.answer([list(islice(choices, len(query.nodes))) for query in queries])
    return [batch.results[number] for number in range(len(searches))]
