"""What a search needs from a language model."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from nameguess.models.tree import ROOT, TokenTree

Choices = list[tuple[int, float]]
"""The likeliest next tokens with their raw log-probabilities, best first."""


class Query(NamedTuple):
    """Asks what follows some nodes of a tree."""

    tree: TokenTree
    nodes: list[int]


class LanguageModel(Protocol):
    tokenizer: Any
    context: int
    """The longest sequence it reads, in tokens."""
    prompts: tuple[str, ...]
    """What it was tuned on: `table`, `scoring`, both or nothing."""
    batch_size: int
    """How many trees to ask about at once."""

    def next_tokens(self, queries: Sequence[Query], top: int) -> list[list[Choices]]:
        """The `top` choices after each node of each query."""
        ...


def sequence(tree: TokenTree, node: int, after: int = ROOT) -> list[int]:
    """The tokens on the way from `after` down to `node`."""
    tokens = []
    while node != after:
        tokens.append(tree.tokens[node])
        node = tree.parents[node]
    return tokens[::-1]
