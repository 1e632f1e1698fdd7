"""Many texts with shared beginnings as one sequence, in which a token sees only its ancestors."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

ROOT = -1


class TokenTree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.positions: list[int] = []
        self._children: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, tokens: Iterable[int], after: int = ROOT) -> list[int]:
        """Continue node `after` with `tokens`, reusing nodes that are there. Returns each token's node."""
        nodes = []
        for token in tokens:
            node = self._children.setdefault((after, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(after)
                self.positions.append(0 if after == ROOT else self.positions[after] + 1)
            nodes.append(node)
            after = node
        return nodes

    def visibility(self) -> NDArray[np.bool_]:
        """The attention mask: row i is true at i and at its ancestors."""
        sees = np.eye(len(self), dtype=np.bool_)
        for node, parent in enumerate(self.parents):
            if parent != ROOT:
                sees[node, : parent + 1] = sees[parent, : parent + 1]
        return sees
