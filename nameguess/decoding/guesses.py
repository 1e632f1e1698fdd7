"""What all decoders share in making their answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from typing import TypeVar

from nameguess.schema.expansion import Guess

UNANSWERED = 0.05
"""The confidence of a name that comes back as it is, for want of a label."""

Part = TypeVar("Part")
Answer = TypeVar("Answer")


def as_it_is(name: str, alternatives: Sequence[str] = ()) -> Guess:
    return Guess(name, UNANSWERED, tuple(alternatives))


def by_table(
    tables: Iterable[Sequence[Part]], answer: Callable[[Iterator[Part]], Iterator[list[Answer]]]
) -> Iterator[list[Answer]]:
    """Have the parts of all tables answered as one stream, and join the answers up again."""
    asked, expected = tee(tables)
    answers = answer(chain.from_iterable(asked))
    for parts in expected:
        yield list(chain.from_iterable(islice(answers, len(parts))))
