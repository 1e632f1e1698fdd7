"""What all decoders share in making their answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, tee

from nameguess.decoding.prompt import Window
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

UNANSWERED = 0.05
"""The confidence of a name that comes back as it is, for want of a label."""


def as_it_is(name: str, alternatives: Sequence[str] = ()) -> Guess:
    return Guess(name, UNANSWERED, tuple(alternatives))


def by_table(
    tables: Iterable[Table],
    cut: Callable[[Table], list[Window]],
    answer: Callable[[Iterator[Window]], Iterator[list[Guess]]],
) -> Iterator[list[Guess]]:
    """Have the windows of all tables answered as one stream, and join the answers up again."""
    asked, expected = tee(map(cut, tables))
    answers = answer(chain.from_iterable(asked))
    for windows in expected:
        yield list(chain.from_iterable(islice(answers, len(windows))))
