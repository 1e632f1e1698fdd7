"""Run many searches at once, so that each call of the model serves them all."""

from collections.abc import Iterable, Iterator
from typing import Any

from nameguess.decoding.search import Found, Search
from nameguess.models.interface import LanguageModel, Query


def run_batched(searches: Iterable[Search[Found]], model: LanguageModel, top: int) -> Iterator[Found]:
    """Each search's result, in order. As soon as one ends, the next takes its place in the batch."""
    waiting = enumerate(searches)
    running: dict[int, tuple[Search[Found], Query]] = {}
    results: dict[int, Found] = {}
    delivered = 0

    def advance(number: int, search: Search[Found], answer: Any) -> None:
        try:
            running[number] = search, search.send(answer)
        except StopIteration as stop:
            running.pop(number, None)
            results[number] = stop.value

    while True:
        while len(running) < model.batch_size and (newcomer := next(waiting, None)):
            advance(*newcomer, None)
        while delivered in results:
            yield results.pop(delivered)
            delivered += 1
        if not running:
            return
        answers = model.next_tokens([query for _, query in running.values()], top)
        for (number, (search, _)), answer in zip(list(running.items()), answers, strict=True):
            advance(number, search, answer)
